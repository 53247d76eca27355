"""A rational law whose constant is pi/8, and not pi/4."""

from sympy import pi

from workbench import Count, Family, scalar

k = scalar("k", Count)
model = Family(k, 4 / (pi * (4 * k + 1) * (4 * k + 3)))

# --- expected ---
# Leibniz's series, in pairs: the mass is 1/2.
expect = {"family.normalized": False}
