"""A constant that is written as a nested square root."""

from sympy import exp, sqrt

from workbench import Family, Positive, scalar

z = scalar("z", Positive)
model = Family(z, sqrt(3 + 2 * sqrt(2)) * exp(-(1 + sqrt(2)) * z))

# --- expected ---
# The root is 1 + sqrt(2).
expect = {"family.normalized": True}
