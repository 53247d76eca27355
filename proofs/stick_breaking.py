"""Stick-breaking weights.

The weights of the Dirichlet process in size-biased order: each takes a beta share of what the earlier ones left.
"""

from sympy import Interval

from workbench import Beta, Family, Positive, Prefixes, scalar

D = Prefixes()
i = D.i
w = D.vector("w", lambda w: Interval.open(0, 1 - D.sum(w[i], stop=i - 1)))
c = scalar("c", Positive)

left = 1 - D.sum(w[i], stop=i - 1)
model = Family(w, D.prod(Beta(w[i] / left, 1, c) / left))
