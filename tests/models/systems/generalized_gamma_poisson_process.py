"""A generalized gamma measure under Poisson counts."""

from sympy import Interval, exp, factorial, oo

from workbench import Count, Family, Levy, Model, Partitions, Positive, Unit, scalar

D = Partitions()
i = D.i
x, a = D.vector("x", Interval(0, oo)), D.vector("a", Positive)
s, z = scalar("s", Positive), scalar("z", Count)
sigma, tau = scalar("sigma", Unit), scalar("tau", Positive)

model = Model(Family(z, s**z * exp(-s) / factorial(z)), Levy(x, s, a[i] * s ** (-1 - sigma) * exp(-tau * s)))
expect = {
    "likelihood.normalized": True,
    "likelihood.projective": True,
    "prior.normalized": True,
    "prior.projective": True,
    "update.conjugate": True,
    "update.projective": True,
}
