"""Balakrishnan's skew normal law with the power 2."""

from sympy import Rational, atan, erf, pi, sqrt

from workbench import Family, Normal, Real, scalar

x, c = scalar("x", Real), scalar("c", Real)


def Phi(t):
    return (1 + erf(t / sqrt(2))) / 2


constant = Rational(1, 4) + atan(c**2 / sqrt(1 + 2 * c**2)) / (2 * pi)
model = Family(x, Normal(x, 0, variance=1) * Phi(c * x) ** 2 / constant)

# --- expected ---
# The constant is the orthant probability of two normal variables with the correlation c**2/(1 + c**2).
expect = {"family.normalized": True}
