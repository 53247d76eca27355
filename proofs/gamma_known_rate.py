"""Gamma observations of known rate.

The prior on the shape has no closed constant.
"""

from sympy import exp, gamma

from workbench import Family, Gamma, Model, Positive, Real, scalar

x, shape, rate = scalar("x", Positive), scalar("shape", Positive), scalar("rate", Positive)
k, s = scalar("k", Positive), scalar("s", Real)

prior = Family(shape, exp(s * shape) / gamma(shape) ** k, normalize=True)
model = Model(Family(x, Gamma(x, shape, rate=rate)), prior)
