"""Normal observations of known variance.

The mean has a normal prior.
"""

from workbench import Family, Model, Normal, Positive, Real, scalar

x, mu, noise = scalar("x", Real), scalar("mu", Real), scalar("noise", Positive)
m, v = scalar("m", Real), scalar("v", Positive)

model = Model(Family(x, Normal(x, mu, variance=noise)), Family(mu, Normal(mu, m, variance=v)))
