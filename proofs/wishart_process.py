"""Wishart matrices of delta + size - 1 degrees of freedom. A submatrix keeps them all, so this is not projective."""

from workbench import Family, Positive, PositiveDefinite, Subsets, Wishart, scalar

D = Subsets()
W, V = D.matrix("W", PositiveDefinite), D.matrix("V", PositiveDefinite)

model = Family(W, Wishart(W, scalar("delta", Positive) + D.size - 1, scale=V))
refutes = ["family.projective"]
