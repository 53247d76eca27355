"""The Gaussian sequence model.

Independent means are observed under white noise (Orbanz, Example 3, with a diagonal covariance).
"""

from sympy import exp, pi, sqrt

from workbench import Family, Model, Positive, Prefixes, Real, SquareSummable

D = Prefixes()
i = D.i
x = D.vector("x", Real)
theta = D.vector("theta", Real)
m = D.vector("m", Real)
v = D.vector("v", Positive)

model = Model(
    likelihood=Family(x, D.prod(exp(-((x[i] - theta[i]) ** 2) / 2) / sqrt(2 * pi))),
    prior=Family(theta, D.prod(exp(-((theta[i] - m[i]) ** 2) / (2 * v[i])) / sqrt(2 * pi * v[i]))),
)
pullback = SquareSummable(theta, m=0, v=1 / i**2)
