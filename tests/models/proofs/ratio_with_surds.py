"""A triangular density that is disguised by a factor with a square root."""

from sympy import sqrt

from workbench import Family, Unit, scalar

z = scalar("z", Unit)
model = Family(z, (4 * z**2 + 2 * sqrt(2) * z) / (sqrt(2) * z + 1) / sqrt(2))

# --- expected ---
# The ratio is 2*z.
expect = {"family.normalized": True}
