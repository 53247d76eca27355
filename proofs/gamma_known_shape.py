"""Gamma observations of known shape.

The rate has a gamma prior.
"""

from workbench import Family, Gamma, Model, Positive, scalar

x, shape, rate = scalar("x", Positive), scalar("shape", Positive), scalar("rate", Positive)
a, b = scalar("a", Positive), scalar("b", Positive)

model = Model(Family(x, Gamma(x, shape, rate=rate)), Family(rate, Gamma(rate, a, rate=b)))
