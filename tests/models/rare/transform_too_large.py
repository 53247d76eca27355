"""A transform that is 2 at 0, and whose exponent does not add over blocks."""

from sympy import Interval, oo

from workbench import Laplace, Partitions, Positive

D = Partitions()
x, s, a = D.vector("x", Interval(0, oo)), D.vector("s", Interval(0, oo)), D.vector("a", Positive)
model = Laplace(x, s, 2 * D.prod((1 + s[D.i]) ** -(a[D.i] ** 2)))
