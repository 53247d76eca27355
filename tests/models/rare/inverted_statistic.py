"""A statistic that is no sum over blocks, but determines the observation."""

from sympy import exp

from workbench import Family, Model, Partitions, Positive

D = Partitions()
i = D.i
x, rate = D.vector("x", Positive), D.vector("rate", Positive)

model = Model(Family(x, D.prod(2 * rate[i] * x[i] * exp(-rate[i] * x[i] ** 2))))
