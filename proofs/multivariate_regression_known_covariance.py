"""Regression with several responses, of known covariance.

The `p` covariates `x` are known, and the coefficients `B` have a matrix normal prior. A projection deletes responses.
"""

from workbench import Dimension, Family, MatrixNormal, Model, MultivariateNormal, PositiveDefinite, Real, Subsets

D, P = Subsets(), Dimension("p")
y, x = D.vector("y", Real), P.vector("x", Real)
Sigma, B = D.matrix("Sigma", PositiveDefinite), P.matrix("B", Real, columns=D)
M, V = P.matrix("M", Real, columns=D), P.matrix("V", PositiveDefinite)

model = Model(
    Family(y, MultivariateNormal(y, B.T * x, covariance=Sigma)),
    Family(B, MatrixNormal(B, M, row_covariance=V, column_covariance=Sigma)),
)
