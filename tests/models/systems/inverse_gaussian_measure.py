"""The inverse Gaussian measure, by its Laplace transform."""

from sympy import Interval, exp, oo, sqrt

from workbench import Laplace, Partitions, Positive, scalar

D = Partitions()
i = D.i
x, a = D.vector("x", Interval(0, oo)), D.vector("a", Positive)
s = D.vector("s", Interval(0, oo))
b = scalar("b", Positive)

model = Laplace(x, s, exp(-D.sum(a[i] * (sqrt(2 * s[i] + b**2) - b))))
expect = {"family.normalized": True, "family.projective": True}
