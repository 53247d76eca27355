"""A rational law whose simple poles give pi."""

from sympy import pi

from workbench import Count, Family, scalar

k = scalar("k", Count)
model = Family(k, 8 / (pi * (4 * k + 1) * (4 * k + 3)))

# --- expected ---
# Leibniz's series, in pairs.
expect = {"family.normalized": True}
