"""The Gompertz-Makeham law, which is integrated by its distribution function."""

from sympy import exp

from workbench import Family, Positive, scalar

x, a = scalar("x", Positive), scalar("a", Positive)

model = Family(x, (a + exp(x)) * exp(1 - a * x - exp(x)))
