"""The number of tables, with Stirling numbers of the second kind."""

from sympy import Range, oo, rf

from workbench import Family, Positive, scalar, stirling2

n = scalar("n", Range(1, oo))
k, theta = scalar("k", Range(1, n + 1)), scalar("theta", Positive)

model = Family(k, stirling2(n, k) * theta**k / rf(theta, n))

# --- expected ---
# The two kinds agree up to n = 2. At n = 3 and theta = 1, the mass is 5/6.
expect = {"family.normalized": False}
