"""Log-normal observations.

The mean and the variance of their logarithm have a normal-inverse-gamma prior.
"""

from workbench import Family, InverseGamma, LogNormal, Model, Normal, Positive, Real, scalar

x, v, mu = scalar("x", Positive), scalar("v", Positive), scalar("mu", Real)
m, k = scalar("m", Real), scalar("k", Positive)
a, b = scalar("a", Positive), scalar("b", Positive)

prior = Family((v, mu), InverseGamma(v, a, scale=b) * Normal(mu, m, variance=v / k))
model = Model(Family(x, LogNormal(x, mu, variance=v)), prior)
