"""The normal-Wishart law, with the determinant of the normal factor left out."""

from sympy import exp, pi

from workbench import Family, Positive, PositiveDefinite, Real, Subsets, Wishart, dot, scalar

D = Subsets()
mu, m = D.vector("mu", Real), D.vector("m", Real)
L, W = D.matrix("L", PositiveDefinite), D.matrix("W", PositiveDefinite)
k, delta = scalar("k", Positive), scalar("delta", Positive)
model = Family(
    (L, mu),
    Wishart(L, delta + D.size - 1, scale=W) * exp(-k * dot(mu - m, L * (mu - m)) / 2) * (k / (2 * pi)) ** (D.size / 2),
)

# --- expected ---
# The mass is the mean of det(L)**(-1/2).
expect = {"family.normalized": False}
