"""Uniform observations below an unknown bound, with a Pareto prior."""

from sympy import Interval, oo

from workbench import Family, Model, Pareto, Positive, Uniform, scalar

least, k = scalar("least", Positive), scalar("k", Positive)
bound = scalar("bound", Interval.open(least, oo))
x = scalar("x", Interval.open(0, bound))

model = Model(Family(x, Uniform(x, 0, bound)), Family(bound, Pareto(bound, k, least=least)))
