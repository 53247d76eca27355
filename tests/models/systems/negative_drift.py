"""A gamma measure less a deterministic one is no random measure."""

from sympy import Interval, exp, oo

from workbench import Laplace, Partitions, Positive

D = Partitions()
i = D.i
x, a = D.vector("x", Interval(0, oo)), D.vector("a", Positive)
s = D.vector("s", Interval(0, oo))

model = Laplace(x, s, D.prod(exp(a[i] * s[i]) * (1 + s[i]) ** -a[i]))
expect = {"family.projective": True, "family.normalized": False}
