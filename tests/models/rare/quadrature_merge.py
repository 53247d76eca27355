"""Standard deviations merge in quadrature, and can be shared between ever smaller blocks."""

from sympy import sqrt

from workbench import Family, Normal, Partitions, Positive, Real

D = Partitions()
x, s = D.vector("x", Real), D.vector("s", Positive, merge=lambda u, v: sqrt(u**2 + v**2))
model = Family(x, D.prod(Normal(x[D.i], 0, variance=s[D.i] ** 2)))
