"""A beta process under negative binomial counts (Broderick, Mackey, Paisley and Jordan, 2015)."""

from sympy import Interval, factorial, oo, rf

from workbench import Count, Family, Levy, Model, Partitions, Positive, Unit, scalar

D = Partitions()
i = D.i
x, a = D.vector("x", Interval(0, oo)), D.vector("a", Positive)
p, z = scalar("p", Unit), scalar("z", Count)
c, r = scalar("c", Positive), scalar("r", Positive)

model = Model(Family(z, rf(r, z) / factorial(z) * p**z * (1 - p) ** r), Levy(x, p, a[i] * (1 - p) ** (c - 1) / p))
expect = {
    "likelihood.normalized": True,
    "likelihood.projective": True,
    "prior.normalized": True,
    "prior.projective": True,
    "update.conjugate": True,
    "update.projective": True,
}
