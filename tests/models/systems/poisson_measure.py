"""A Poisson process, by its Laplace transform."""

from sympy import Interval, exp, oo

from workbench import Laplace, Partitions, Positive

D = Partitions()
i = D.i
x, a = D.vector("x", Interval(0, oo)), D.vector("a", Positive)
s = D.vector("s", Interval(0, oo))

model = Laplace(x, s, exp(-D.sum(a[i] * (1 - exp(-s[i])))))
expect = {"family.normalized": True, "family.projective": True}
