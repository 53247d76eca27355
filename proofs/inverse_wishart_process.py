"""The inverse Wishart process.

Its degrees of freedom are `delta` plus the size less 1, so that each submatrix has the same `delta`.
"""

from sympy import det, exp, trace

from workbench import Family, Positive, PositiveDefinite, Subsets, multigamma, scalar

D = Subsets()
Sigma, K = D.matrix("Sigma", PositiveDefinite), D.matrix("K", PositiveDefinite)
half = (scalar("delta", Positive) + D.size - 1) / 2

constant = det(K) ** half / (2 ** (half * D.size) * multigamma(half, D.size))
model = Family(Sigma, constant * det(Sigma) ** (-half - (D.size + 1) / 2) * exp(-trace(K * Sigma**-1) / 2))
