"""Normal observations of unknown mean and variance.

The prior is normal-inverse-gamma.
"""

from workbench import Family, InverseGamma, Model, Normal, Positive, Real, scalar

x, v, mu = scalar("x", Real), scalar("v", Positive), scalar("mu", Real)
m, k = scalar("m", Real), scalar("k", Positive)
a, b = scalar("a", Positive), scalar("b", Positive)

prior = Family((v, mu), InverseGamma(v, a, scale=b) * Normal(mu, m, variance=v / k))
model = Model(Family(x, Normal(x, mu, variance=v)), prior)
