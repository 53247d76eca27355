"""The same tilt, with the mean put in for x in the constant."""

from sympy import erf, sqrt

from workbench import Family, Normal, Positive, Real, scalar

x, m, c = (scalar(name, Real) for name in "xmc")
v = scalar("v", Positive)


def Phi(t):
    return (1 + erf(t / sqrt(2))) / 2


model = Family(x, Normal(x, m, variance=v) * Phi(c * x) / Phi(c * m))

# --- expected ---
# At m = c = v = 1 the mass is Phi(1/sqrt(2))/Phi(1).
expect = {"family.normalized": False}
