"""A power above 1 is no Laplace exponent, inside a logarithm either."""

from sympy import Interval, oo

from workbench import Laplace, Partitions, Positive

D = Partitions()
i = D.i
x, a = D.vector("x", Interval(0, oo)), D.vector("a", Positive)
s = D.vector("s", Interval(0, oo))

model = Laplace(x, s, D.prod((1 + s[i] ** 3) ** -a[i]))
expect = {"family.projective": True, "family.normalized": False}
