"""A normal law on the vectors that add up to 0, with the constant of independent coordinates."""

from sympy import exp, pi

from workbench import Family, Positive, Real, Subsets, scalar

D = Subsets()
i = D.i
x, s = D.vector("x", Real), scalar("s", Positive)
squares = D.sum(x[i] ** 2) + D.sum(x[i]) ** 2
model = Family(x, exp(-squares / (2 * s**2)) / (2 * pi * s**2) ** (D.size / 2))

# --- expected ---
# With one coordinate the mass is 1/sqrt(2).
expect = {"family.normalized": False}
