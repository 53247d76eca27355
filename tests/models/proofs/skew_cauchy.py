"""A Cauchy law that is skewed by a normal distribution function."""

from sympy import erf, pi

from workbench import Family, Real, scalar

x, m, c = (scalar(name, Real) for name in "xmc")
model = Family(x, (1 + erf(c * (x - m) ** 3)) / (pi * (1 + (x - m) ** 2)))

# --- expected ---
# The error function is odd.
expect = {"family.normalized": True}
