"""Wishart matrices.

With `delta` plus the size less 1 as the degrees of freedom, they are not projective, since a submatrix keeps them
all. The projective version is `inverse_wishart_process`.
"""

from workbench import Family, Positive, PositiveDefinite, Subsets, Wishart, scalar

D = Subsets()
W, V = D.matrix("W", PositiveDefinite), D.matrix("V", PositiveDefinite)

model = Family(W, Wishart(W, scalar("delta", Positive) + D.size - 1, scale=V))
refutes = ["family.projective"]
