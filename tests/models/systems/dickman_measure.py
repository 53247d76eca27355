"""Jumps with intensity 1/s on the unit interval."""

from sympy import Interval, oo

from workbench import Levy, Partitions, Positive, Unit, scalar

D = Partitions()
i = D.i
x, a = D.vector("x", Interval(0, oo)), D.vector("a", Positive)
s = scalar("s", Unit)

model = Levy(x, s, a[i] / s)
expect = {"family.normalized": True, "family.projective": True}
