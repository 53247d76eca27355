"""The gamma process with Poisson counts.

Each block of a partition has a Poisson count, whose intensity has a gamma process prior.
"""

from sympy import exp, factorial, gamma

from workbench import Count, Family, Model, Partitions, Positive, scalar

D = Partitions()
i = D.i
x = D.vector("x", Count)
theta = D.vector("theta", Positive)
a = D.vector("a", Positive)
b = scalar("b", Positive)

model = Model(
    likelihood=Family(x, D.prod(theta[i] ** x[i] * exp(-theta[i]) / factorial(x[i]))),
    prior=Family(theta, D.prod(b ** a[i] * theta[i] ** (a[i] - 1) * exp(-b * theta[i]) / gamma(a[i]))),
)
