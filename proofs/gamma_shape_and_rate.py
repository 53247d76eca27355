"""Gamma observations of unknown shape and rate.

The prior has no closed constant. It counts `k` imagined observations with the sum `q`, and the sum of logarithms `s`.
It is proper where their arithmetic mean exceeds their geometric mean.
"""

from sympy import Interval, exp, gamma, oo

from workbench import Family, Gamma, Model, Positive, Real, scalar

x, shape, rate = scalar("x", Positive), scalar("shape", Positive), scalar("rate", Positive)
k, s = scalar("k", Positive), scalar("s", Real)
q = scalar("q", Interval.open(k * exp(s / k), oo))

prior = Family((shape, rate), exp(s * shape - q * rate) * rate ** (k * shape) / gamma(shape) ** k, normalize=True)
model = Model(Family(x, Gamma(x, shape, rate=rate)), prior)
