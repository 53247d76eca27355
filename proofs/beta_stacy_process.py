"""Beta-Stacy process, with censoring (Walker and Muliere, 1997)."""

from sympy import Interval, exp, oo

from workbench import Binary, Family, Levy, Model, Positive, Subsets, scalar

D = Subsets()
i = D.i
Z, s = D.vector("Z", Interval(0, oo)), scalar("s", Positive)
died, at_risk = D.vector("died", Binary), D.vector("at_risk", Binary)
a, b = D.vector("a", Positive), D.vector("b", Positive)
survives = exp(-at_risk[i] * s)

model = Model(
    likelihood=Family(died, D.prod((1 - survives) ** died[i] * survives ** (1 - died[i]))),
    prior=Levy(Z, s, a[i] * exp(-b[i] * s) / (1 - exp(-s))),
)
