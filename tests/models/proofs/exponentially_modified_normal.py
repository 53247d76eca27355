"""The sum of a normal and an exponential variable."""

from sympy import erfc, exp, sqrt

from workbench import Family, Positive, Real, scalar

x, m = scalar("x", Real), scalar("m", Real)
s, r = scalar("s", Positive), scalar("r", Positive)
model = Family(x, r / 2 * exp(r * (m - x) + r**2 * s**2 / 2) * erfc((m + r * s**2 - x) / (sqrt(2) * s)))

# --- expected ---
# It is a convolution of two densities.
expect = {"family.normalized": True}
