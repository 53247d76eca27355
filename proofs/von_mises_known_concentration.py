"""Angles of known concentration.

The direction has a von Mises prior, which is given by the two coordinates `c` and `s` of its resultant.
"""

from sympy import Interval, cos, exp, pi, sin

from workbench import Family, Model, Positive, Real, VonMises, scalar

Circle = Interval.Ropen(0, 2 * pi)
x, mu, kappa = scalar("x", Circle), scalar("mu", Circle), scalar("kappa", Positive)
c, s = scalar("c", Real), scalar("s", Real)

model = Model(Family(x, VonMises(x, mu, kappa)), Family(mu, exp(c * cos(mu) + s * sin(mu)), normalize=True))
