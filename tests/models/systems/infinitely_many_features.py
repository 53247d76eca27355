"""A Levy density under which each observation counts infinitely many atoms is no model for an update."""

from sympy import Interval, oo

from workbench import Binary, Family, Levy, Model, Partitions, Positive, Unit, scalar

D = Partitions()
i = D.i
x, a = D.vector("x", Interval(0, oo)), D.vector("a", Positive)
p, z, c = scalar("p", Unit), scalar("z", Binary), scalar("c", Positive)
chance = (1 + p) / 2

model = Model(Family(z, chance**z * (1 - chance) ** (1 - z)), Levy(x, p, a[i] * (1 - p) ** (c - 1) / p))
expect = {
    "likelihood.normalized": True,
    "likelihood.projective": True,
    "prior.normalized": True,
    "prior.projective": True,
}
