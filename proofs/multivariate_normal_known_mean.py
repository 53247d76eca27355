"""Normal vectors of known mean.

The covariance has an inverse Wishart prior, whose degrees of freedom are `delta` plus the size less 1.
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
x, mu, Sigma = D.vector("x", Real), D.vector("mu", Real), D.matrix("Sigma", PositiveDefinite)
delta, Psi = scalar("delta", Positive), D.matrix("Psi", PositiveDefinite)

prior = Family(Sigma, InverseWishart(Sigma, delta + D.size - 1, scale=Psi))
model = Model(Family(x, MultivariateNormal(x, mu, covariance=Sigma)), prior)
