"""Regression with several responses, of known coefficients.

The `p` covariates `x` and the coefficients `B` are known, and the covariance has an inverse Wishart prior. A projection
deletes responses.
"""

from workbench import (
    Dimension,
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

D, P = Subsets(), Dimension("p")
y, x = D.vector("y", Real), P.vector("x", Real)
Sigma, B = D.matrix("Sigma", PositiveDefinite), P.matrix("B", Real, columns=D)
delta, Psi = scalar("delta", Positive), D.matrix("Psi", PositiveDefinite)

model = Model(
    Family(y, MultivariateNormal(y, B.T * x, covariance=Sigma)),
    Family(Sigma, InverseWishart(Sigma, delta + D.size - 1, scale=Psi)),
)
