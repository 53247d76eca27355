"""A stable measure whose total intensity is gamma, so that its blocks are dependent."""

from sympy import Interval, oo

from workbench import Laplace, Partitions, Positive, Unit, scalar

D = Partitions()
i = D.i
x, a = D.vector("x", Interval(0, oo)), D.vector("a", Positive)
s = D.vector("s", Interval(0, oo))
sigma, c = scalar("sigma", Unit), scalar("c", Positive)

model = Laplace(x, s, (1 + D.sum(a[i] * s[i] ** sigma)) ** -c)
expect = {"family.normalized": True, "family.projective": True}
