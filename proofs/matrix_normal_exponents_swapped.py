"""The matrix normal law, with the exponents of its two determinants swapped.

In the true density, the determinant of the row covariance is raised to minus half the number of columns, and that of
the column covariance to minus half the number of rows. The slip does not show when the matrix is square.
See `matrix_normal`.
"""

from sympy import exp, pi

from workbench import Dimension, Family, PositiveDefinite, Real, Subsets, det, trace

D, Q = Subsets(), Dimension("q")
X, M = D.matrix("X", Real, columns=Q), D.matrix("M", Real, columns=Q)
U, V = D.matrix("U", PositiveDefinite), Q.matrix("V", PositiveDefinite)

constant = (2 * pi) ** (D.size * Q.size / 2) * det(U) ** (D.size / 2) * det(V) ** (Q.size / 2)
model = Family(X, exp(-trace(V**-1 * (X - M).T * U**-1 * (X - M)) / 2) / constant)
refutes = ["family.normalized", "family.projective"]
