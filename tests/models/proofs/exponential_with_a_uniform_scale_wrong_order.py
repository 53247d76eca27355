"""The wrong twin of `exponential_with_a_uniform_scale`, with E2 in place of E1."""

from sympy import expint

from workbench import Family, Positive, scalar

x, b = scalar("x", Positive), scalar("b", Positive)
model = Family(x, b * expint(2, b * x))

# --- expected ---
# With the integral over x taken first, the mass is the integral of 1/u^3 over u > 1, which is 1/2.
expect = {"family.normalized": False}
