"""A rational law with double poles."""

from sympy import S, pi

from workbench import Family, scalar

k = scalar("k", S.Naturals)
model = Family(k, 3 / ((pi**2 - 9) * k**2 * (k + 1) ** 2))

# --- expected ---
# The sum is pi**2/3 - 3.
expect = {"family.normalized": True}
