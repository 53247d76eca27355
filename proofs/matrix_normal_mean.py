"""Normal matrices of unknown mean.

The covariances `U` of the rows and `V` of the columns are known. The mean has a matrix normal prior with the same `V`.
"""

from workbench import Dimension, Family, MatrixNormal, Model, PositiveDefinite, Real, Subsets

D, Q = Subsets(), Dimension("q")
X, Theta, M = (D.matrix(name, Real, columns=Q) for name in ("X", "Theta", "M"))
U, K, V = D.matrix("U", PositiveDefinite), D.matrix("K", PositiveDefinite), Q.matrix("V", PositiveDefinite)

model = Model(
    Family(X, MatrixNormal(X, Theta, row_covariance=U, column_covariance=V)),
    Family(Theta, MatrixNormal(Theta, M, row_covariance=K, column_covariance=V)),
)
refutes = ["update.projective"]
