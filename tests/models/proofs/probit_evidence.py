"""A normal law that is tilted by a probit, with its constant."""

from sympy import erf, sqrt

from workbench import Family, Normal, Positive, Real, scalar

x, m, c = (scalar(name, Real) for name in "xmc")
v = scalar("v", Positive)


def Phi(t):
    return (1 + erf(t / sqrt(2))) / 2


model = Family(x, Normal(x, m, variance=v) * Phi(c * x) / Phi(c * m / sqrt(1 + c**2 * v)))

# --- expected ---
# The mean of Phi(c*x) is the chance that a normal variable with the mean c*m is positive.
expect = {"family.normalized": True}
