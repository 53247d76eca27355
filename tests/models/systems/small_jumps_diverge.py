"""A power of the jump that is too steep for the jumps to add up."""

from sympy import Interval, exp, oo

from workbench import Levy, Partitions, Positive, Unit, scalar

D = Partitions()
i = D.i
x, a = D.vector("x", Interval(0, oo)), D.vector("a", Positive)
s, p = scalar("s", Positive), scalar("p", Unit)

model = Levy(x, s, a[i] * s ** (-2 - p) * exp(-s))
expect = {"family.projective": True, "family.normalized": False}
