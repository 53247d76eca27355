"""Angles of known concentration, with a von Mises prior on the direction, given by its resultant (c, s)."""

from sympy import Interval, cos, exp, pi, sin

from workbench import Family, Model, Positive, Real, VonMises, scalar

Circle = Interval.Ropen(0, 2 * pi)
x, mu, kappa = scalar("x", Circle), scalar("mu", Circle), scalar("kappa", Positive)
c, s = scalar("c", Real), scalar("s", Real)

model = Model(Family(x, VonMises(x, mu, kappa)), Family(mu, exp(c * cos(mu) + s * sin(mu)), normalize=True))
