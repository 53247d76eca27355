"""The jumps of a beta-Stacy process (Walker and Muliere, 1997)."""

from sympy import Interval, exp, oo

from workbench import Levy, Partitions, Positive, scalar

D = Partitions()
i = D.i
x, a = D.vector("x", Interval(0, oo)), D.vector("a", Positive)
s, c = scalar("s", Positive), scalar("c", Positive)

model = Levy(x, s, a[i] * exp(-c * s) / (1 - exp(-s)))
expect = {"family.normalized": True, "family.projective": True}
