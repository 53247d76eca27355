"""The matrix normal law.

The covariance of two entries is that of their rows, in `U`, times that of their columns, in `V`. A projection deletes
rows, and the number `q` of columns may be any.
"""

from sympy import exp, pi

from workbench import Dimension, Family, PositiveDefinite, Real, Subsets, det, trace

D, Q = Subsets(), Dimension("q")
X, M = D.matrix("X", Real, columns=Q), D.matrix("M", Real, columns=Q)
U, V = D.matrix("U", PositiveDefinite), Q.matrix("V", PositiveDefinite)

constant = (2 * pi) ** (D.size * Q.size / 2) * det(U) ** (Q.size / 2) * det(V) ** (D.size / 2)
model = Family(X, exp(-trace(V**-1 * (X - M).T * U**-1 * (X - M)) / 2) / constant)
