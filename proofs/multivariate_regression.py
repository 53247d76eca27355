"""Regression with several responses.

The `p` covariates `x` are known, and the prior is matrix-normal inverse-Wishart. A projection deletes responses, and
with them their columns of the coefficients `B`. The update is claimed in its published form.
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
weighted = V**-1 * M + data.sum(x * y.T)
mean = precision**-1 * weighted
scale = Psi + data.sum(y * y.T) + M.T * V**-1 * M - weighted.T * precision**-1 * weighted

model = Model(
    likelihood=Family(y, MultivariateNormal(y, B.T * x, covariance=Sigma)),
    prior=Family((Sigma, B), covariance * coefficients),
    update={M: mean, V: precision**-1, delta: delta + data.size, Psi: scale},
)
