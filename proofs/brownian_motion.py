"""Brownian motion from 0, read at increasing times t."""

from sympy import Interval, oo

from workbench import Family, Normal, Prefixes, Real

D = Prefixes()
i = D.i
t = D.vector("t", lambda t: Interval.open(t[i - 1], oo), initial=0)
B = D.vector("B", Real, initial=0)

model = Family(B, D.prod(Normal(B[i], B[i - 1], variance=t[i] - t[i - 1])))
