"""A normal law on the vectors that add up to 0, on all coordinates but the last."""

from sympy import exp, pi, sqrt

from workbench import Family, Positive, Real, Subsets, scalar

D = Subsets()
i = D.i
x, s = D.vector("x", Real), scalar("s", Positive)
squares = D.sum(x[i] ** 2) + D.sum(x[i]) ** 2
model = Family(x, sqrt(D.size + 1) * exp(-squares / (2 * s**2)) / (2 * pi * s**2) ** (D.size / 2))

# --- expected ---
# The determinant of I + J is the size plus 1.
expect = {"family.normalized": True, "family.projective": False}
