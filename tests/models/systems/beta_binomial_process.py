"""A beta process under binomial counts."""

from sympy import Interval, Range, binomial, oo

from workbench import Family, Levy, Model, Partitions, Positive, Unit, scalar

D = Partitions()
i = D.i
x, a = D.vector("x", Interval(0, oo)), D.vector("a", Positive)
p, trials = scalar("p", Unit), scalar("trials", Range(1, oo))
z, c = scalar("z", Range(trials + 1)), scalar("c", Positive)

model = Model(
    Family(z, binomial(trials, z) * p**z * (1 - p) ** (trials - z)), Levy(x, p, a[i] * (1 - p) ** (c - 1) / p)
)
expect = {
    "likelihood.normalized": True,
    "likelihood.projective": True,
    "prior.normalized": True,
    "prior.projective": True,
    "update.conjugate": True,
    "update.projective": True,
}
