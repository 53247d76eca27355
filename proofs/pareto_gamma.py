"""Pareto observations above a known least value.

The tail index has a gamma prior.
"""

from sympy import Interval, oo

from workbench import Family, Gamma, Model, Pareto, Positive, scalar

least, shape = scalar("least", Positive), scalar("shape", Positive)
x = scalar("x", Interval(least, oo))
a, b = scalar("a", Positive), scalar("b", Positive)

model = Model(Family(x, Pareto(x, shape, least=least)), Family(shape, Gamma(shape, a, rate=b)))
