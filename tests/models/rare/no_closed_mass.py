"""A mass that has no closed form, and is enclosed away from 1."""

from sympy import exp

from workbench import Family, Unit, scalar

x = scalar("x", Unit)

model = Family(x, exp(x**3 + x))
