"""A Kotz-type elliptical family, which is not consistent under marginals."""

from sympy import exp, pi, sqrt

from workbench import Family, PositiveDefinite, Real, Subsets, det, dot

D = Subsets()
i, n = D.i, D.size
x = D.vector("x", Real)
K = D.matrix("K", PositiveDefinite)
model = Family(x, dot(x, K**-1 * x) / n * exp(-dot(x, K**-1 * x) / 2) / sqrt((2 * pi) ** n * det(K)))

# --- expected ---
expect = {"family.normalized": True, "family.projective": False}
