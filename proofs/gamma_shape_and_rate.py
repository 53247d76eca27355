"""Gamma observations of unknown shape and rate, with a prior that has no closed constant.

The update is proved for all hyperparameters. The prior is proper for q > k exp(s/k), so not for all of them.
"""

from sympy import exp, gamma

from workbench import Family, Gamma, Model, Positive, Real, scalar

x, shape, rate = scalar("x", Positive), scalar("shape", Positive), scalar("rate", Positive)
k, s, q = scalar("k", Positive), scalar("s", Real), scalar("q", Positive)

prior = Family((shape, rate), exp(s * shape - q * rate) * rate ** (k * shape) / gamma(shape) ** k, normalize=True)
model = Model(Family(x, Gamma(x, shape, rate=rate)), prior)
refutes = ["prior.normalized"]
