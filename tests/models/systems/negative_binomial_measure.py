"""A Poisson process run at the time of a gamma measure."""

from sympy import Interval, exp, oo

from workbench import Laplace, Partitions, Positive, Unit, scalar

D = Partitions()
i = D.i
x, a = D.vector("x", Interval(0, oo)), D.vector("a", Positive)
s = D.vector("s", Interval(0, oo))
p = scalar("p", Unit)

model = Laplace(x, s, D.prod(((1 - p) / (1 - p * exp(-s[i]))) ** a[i]))
expect = {"family.normalized": True, "family.projective": True}
