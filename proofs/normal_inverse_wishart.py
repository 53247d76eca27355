"""Normal vectors of unknown mean and covariance.

The prior is normal-inverse-Wishart.
"""

from workbench import (
    Family,
    InverseWishart,
    Model,
    MultivariateNormal,
    Positive,
    PositiveDefinite,
    Real,
    Subsets,
    scalar,
)

D = Subsets()
x, Sigma, mu = D.vector("x", Real), D.matrix("Sigma", PositiveDefinite), D.vector("mu", Real)
m, k = D.vector("m", Real), scalar("k", Positive)
delta, Psi = scalar("delta", Positive), D.matrix("Psi", PositiveDefinite)

prior = InverseWishart(Sigma, delta + D.size - 1, scale=Psi) * MultivariateNormal(mu, m, covariance=Sigma / k)
model = Model(Family(x, MultivariateNormal(x, mu, covariance=Sigma)), Family((Sigma, mu), prior))
