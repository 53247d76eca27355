"""The Chinese restaurant process.

Ewens's law on the partitions of a set.
"""

from sympy import gamma

from workbench import Family, Positive, SetPartitions, scalar

D = SetPartitions()
i = D.i
m = D.blocks("m")
theta = scalar("theta", Positive)

model = Family(m, gamma(theta) / gamma(theta + D.sum(m[i])) * D.prod(theta * gamma(m[i])))
