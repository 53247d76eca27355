"""The generalized gamma random measure.

It is given by its Lévy density (Brix, 1999).
"""

from sympy import Interval, exp, gamma, oo

from workbench import Levy, Partitions, Positive, scalar

D = Partitions()
x = D.vector("x", Interval(0, oo))
s = scalar("s", Positive)
a = D.vector("a", Positive)
sigma = scalar("sigma", Interval.open(-oo, 1))
tau = scalar("tau", Positive)

model = Levy(x, s, a[D.i] * s ** (-1 - sigma) * exp(-tau * s) / gamma(1 - sigma))
