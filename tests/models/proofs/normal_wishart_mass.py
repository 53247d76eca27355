"""The normal-Wishart law, with its constant."""

from workbench import Family, MultivariateNormal, Positive, PositiveDefinite, Real, Subsets, Wishart, scalar

D = Subsets()
mu, m = D.vector("mu", Real), D.vector("m", Real)
L, W = D.matrix("L", PositiveDefinite), D.matrix("W", PositiveDefinite)
k, delta = scalar("k", Positive), scalar("delta", Positive)
model = Family((L, mu), Wishart(L, delta + D.size - 1, scale=W) * MultivariateNormal(mu, m, covariance=L**-1 / k))

# --- expected ---
# Integrate mu first.
expect = {"family.normalized": True}
