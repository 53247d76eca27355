"""Weibull lifetimes of known shape.

The parameter `theta`, which is the scale to the power of the shape, has an inverse gamma prior.
"""

from workbench import Family, InverseGamma, Model, Positive, Weibull, scalar

x, shape, theta = scalar("x", Positive), scalar("shape", Positive), scalar("theta", Positive)
a, b = scalar("a", Positive), scalar("b", Positive)

model = Model(Family(x, Weibull(x, shape, scale=theta ** (1 / shape))), Family(theta, InverseGamma(theta, a, scale=b)))
