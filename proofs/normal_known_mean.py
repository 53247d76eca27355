"""Normal observations of known mean.

The variance has an inverse gamma prior.
"""

from workbench import Family, InverseGamma, Model, Normal, Positive, Real, scalar

x, mu, v = scalar("x", Real), scalar("mu", Real), scalar("v", Positive)
a, b = scalar("a", Positive), scalar("b", Positive)

model = Model(Family(x, Normal(x, mu, variance=v)), Family(v, InverseGamma(v, a, scale=b)))
