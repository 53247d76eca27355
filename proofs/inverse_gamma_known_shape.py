"""Inverse gamma observations of known shape.

The scale has a gamma prior.
"""

from workbench import Family, Gamma, InverseGamma, Model, Positive, scalar

x, shape, scale = scalar("x", Positive), scalar("shape", Positive), scalar("scale", Positive)
a, b = scalar("a", Positive), scalar("b", Positive)

model = Model(Family(x, InverseGamma(x, shape, scale=scale)), Family(scale, Gamma(scale, a, rate=b)))
