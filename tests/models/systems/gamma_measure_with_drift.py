"""A gamma measure plus a deterministic one."""

from sympy import Interval, exp, oo

from workbench import Laplace, Partitions, Positive

D = Partitions()
i = D.i
x, a = D.vector("x", Interval(0, oo)), D.vector("a", Positive)
s = D.vector("s", Interval(0, oo))
drift = D.vector("drift", Positive)

model = Laplace(x, s, D.prod(exp(-drift[i] * s[i]) * (1 + s[i]) ** -a[i]))
expect = {"family.normalized": True, "family.projective": True}
