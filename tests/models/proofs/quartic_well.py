"""The law of a quartic potential, with its Bessel constant."""

from sympy import Rational, besselk, exp, sqrt

from workbench import Family, Positive, Real, scalar

x, b = scalar("x", Real), scalar("b", Positive)
model = Family(x, 2 * exp(-(x**4) - b * x**2) / (sqrt(b) * exp(b**2 / 8) * besselk(Rational(1, 4), b**2 / 8)))

# --- expected ---
# The quartic Gaussian integral.
expect = {"family.normalized": True}
