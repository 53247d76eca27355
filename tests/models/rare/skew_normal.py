"""An integral that is folded at the origin."""

from sympy import erf, exp, pi, sqrt

from workbench import Family, Real, scalar

x, a = scalar("x", Real), scalar("a", Real)

model = Family(x, exp(-(x**2) / 2) * (1 + erf(a * x)) / sqrt(2 * pi))
