"""Beta process for a cumulative hazard, with censoring (Hjort, 1990).

A block is an interval of time, an observation is a subject, and an atom is a time at which subjects may die. Its
weight is the chance that a subject who is at risk dies then.
"""

from sympy import Interval, oo

from workbench import Binary, Family, Levy, Model, Positive, Subsets, Unit, scalar

D = Subsets()
i = D.i
hazard, s = D.vector("hazard", Interval(0, oo)), scalar("s", Unit)
died, at_risk = D.vector("died", Binary), D.vector("at_risk", Binary)
a, c = D.vector("a", Positive), D.vector("c", Positive)
dies = at_risk[i] * s

model = Model(
    likelihood=Family(died, D.prod(dies ** died[i] * (1 - dies) ** (1 - died[i]))),
    prior=Levy(hazard, s, a[i] * c[i] * (1 - s) ** (c[i] - 1) / s),
)
