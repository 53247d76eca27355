"""Poisson counts tilt a stable measure out of its family."""

from sympy import Interval, exp, factorial, oo

from workbench import Count, Family, Levy, Model, Partitions, Positive, Unit, scalar

D = Partitions()
i = D.i
x, a = D.vector("x", Interval(0, oo)), D.vector("a", Positive)
s, z, sigma = scalar("s", Positive), scalar("z", Count), scalar("sigma", Unit)

model = Model(Family(z, s**z * exp(-s) / factorial(z)), Levy(x, s, a[i] * s ** (-1 - sigma)))
expect = {
    "likelihood.normalized": True,
    "likelihood.projective": True,
    "prior.normalized": True,
    "prior.projective": True,
    "update.conjugate": False,
}
