"""Angles about a known direction.

The prior on the concentration has no closed constant, and is proper if `r` is less than `k`.
"""

from sympy import Interval, besseli, exp, oo, pi

from workbench import Family, Model, Positive, Real, VonMises, scalar

x, mu, kappa = scalar("x", Interval.Ropen(0, 2 * pi)), scalar("mu", Real), scalar("kappa", Positive)
k = scalar("k", Positive)
r = scalar("r", Interval.open(-oo, k))

prior = Family(kappa, exp(r * kappa) / besseli(0, kappa) ** k, normalize=True)
model = Model(Family(x, VonMises(x, mu, kappa)), prior)
