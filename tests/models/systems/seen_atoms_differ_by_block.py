"""The unseen atoms project, but the law of an atom that has been seen depends on its block."""

from sympy import Interval, oo

from workbench import Binary, Family, Levy, Model, Partitions, Positive, Sample, Unit, scalar

D = Partitions()
i = D.i
x, a = D.vector("x", Interval(0, oo)), D.vector("a", Positive)
b, c = D.vector("b", Positive), scalar("c", Positive)
p, z = scalar("p", Unit), scalar("z", Binary)
intensity = (a[i] + b[i] * p) * (1 - p) ** (c - 1) / p

model = Model(Family(z, p**z * (1 - p) ** (1 - z)), Levy(x, p, intensity), {c: c + Sample.size})
expect = {
    "likelihood.normalized": True,
    "likelihood.projective": True,
    "prior.normalized": True,
    "prior.projective": True,
    "update.conjugate": True,
    "update.projective": False,
}
undecided = ["update.projective"]
