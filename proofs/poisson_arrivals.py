"""Arrival times of a Poisson process.

The rate has a gamma prior. A longer record says more about it.
"""

from sympy import Interval, oo

from workbench import Exponential, Family, Gamma, Model, Positive, Prefixes, scalar

D = Prefixes()
i = D.i
x = D.vector("x", lambda x: Interval.open(x[i - 1], oo), initial=0)
rate, a, b = scalar("rate", Positive), scalar("a", Positive), scalar("b", Positive)

model = Model(Family(x, D.prod(Exponential(x[i] - x[i - 1], rate=rate))), Family(rate, Gamma(rate, a, rate=b)))
refutes = ["update.projective"]
