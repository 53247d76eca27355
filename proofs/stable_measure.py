"""The stable random measure.

It is given by its Laplace transform (Kingman, 1975).
"""

from sympy import Interval, exp, oo

from workbench import Laplace, Partitions, Positive, Unit, scalar

D = Partitions()
i = D.i
x = D.vector("x", Interval(0, oo))
s = D.vector("s", Interval(0, oo))
a = D.vector("a", Positive)
sigma = scalar("sigma", Unit)

model = Laplace(x, s, exp(-D.sum(a[i] * s[i] ** sigma)))
