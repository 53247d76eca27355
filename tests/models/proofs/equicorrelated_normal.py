"""A normal law with a shared random effect, written with sums."""

from sympy import exp, pi, sqrt

from workbench import Family, Positive, Real, Subsets, scalar

D = Subsets()
i = D.i
x, v = D.vector("x", Real), scalar("v", Positive)
squares = D.sum(x[i] ** 2) - v * D.sum(x[i]) ** 2 / (1 + D.size * v)
model = Family(x, exp(-squares / 2) / sqrt((2 * pi) ** D.size * (1 + D.size * v)))

# --- expected ---
# The covariance is I + v*J.
expect = {"family.normalized": True, "family.projective": True}
