"""A skewing factor on a range that has no mirror image."""

from sympy import erf, exp, pi, sqrt

from workbench import Family, Positive, scalar

x = scalar("x", Positive)
model = Family(x, sqrt(2 / pi) * exp(-(x**2) / 2) * (1 + erf(x)))

# --- expected ---
# The mass is 1 + 2*atan(sqrt(2))/pi.
expect = {"family.normalized": False}
