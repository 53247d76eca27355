"""A rational law whose simple poles give a logarithm."""

from sympy import S, log

from workbench import Family, scalar

k = scalar("k", S.Naturals)
model = Family(k, 1 / (2 * log(2) * k * (2 * k - 1)))

# --- expected ---
# The alternating harmonic series, in pairs.
expect = {"family.normalized": True}
