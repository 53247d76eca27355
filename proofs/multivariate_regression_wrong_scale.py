"""Regression with several responses, with a wrong update of the scale.

The claimed update adds the squared residuals to the scale, and forgets how far the mean has moved.
See `multivariate_regression`.
"""

from workbench import (
    Dimension,
    Family,
    InverseWishart,
    MatrixNormal,
    Model,
    MultivariateNormal,
    Positive,
    PositiveDefinite,
    Real,
    Sample,
    Subsets,
    scalar,
)

D, P = Subsets(), Dimension("p")
y, x = D.vector("y", Real), P.vector("x", Real)
Sigma, B = D.matrix("Sigma", PositiveDefinite), P.matrix("B", Real, columns=D)
M, V = P.matrix("M", Real, columns=D), P.matrix("V", PositiveDefinite)
delta, Psi = scalar("delta", Positive), D.matrix("Psi", PositiveDefinite)
data = Sample()

covariance = InverseWishart(Sigma, delta + D.size - 1, scale=Psi)
coefficients = MatrixNormal(B, M, row_covariance=V, column_covariance=Sigma)

precision = V**-1 + data.sum(x * x.T)
mean = precision**-1 * (V**-1 * M + data.sum(x * y.T))
scale = Psi + data.sum((y - mean.T * x) * (y - mean.T * x).T)

model = Model(
    likelihood=Family(y, MultivariateNormal(y, B.T * x, covariance=Sigma)),
    prior=Family((Sigma, B), covariance * coefficients),
    update={M: mean, V: precision**-1, delta: delta + data.size, Psi: scale},
)
refutes = ["update.conjugate"]
