"""Normal observations of known precision.

The mean has a normal prior, which is given by its precision too.
"""

from workbench import Family, Model, Normal, Positive, Real, scalar

x, mu, precision = scalar("x", Real), scalar("mu", Real), scalar("precision", Positive)
m, tau = scalar("m", Real), scalar("tau", Positive)

model = Model(Family(x, Normal(x, mu, variance=1 / precision)), Family(mu, Normal(mu, m, variance=1 / tau)))
