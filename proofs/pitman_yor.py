"""The Pitman-Yor process.

The two-parameter Chinese restaurant process (Pitman and Yor, 1997).
"""

from sympy import Interval, oo, rf

from workbench import Family, SetPartitions, Unit, scalar

D = SetPartitions()
i = D.i
m = D.blocks("m")
sigma = scalar("sigma", Unit)
theta = scalar("theta", Interval.open(-sigma, oo))

openings = sigma ** (D.size - 1) * rf(theta / sigma + 1, D.size - 1)
model = Family(m, openings * D.prod(rf(1 - sigma, m[i] - 1)) / rf(theta + 1, D.sum(m[i]) - 1))
