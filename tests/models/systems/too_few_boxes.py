"""With a fractional number of boxes, a partition into five blocks has negative probability."""

from sympy import Rational, rf

from workbench import Family, Positive, SetPartitions, scalar

D = SetPartitions()
i = D.i
m = D.blocks("m")

a = scalar("a", Positive)
boxes = Rational(7, 2)

model = Family(m, D.prod((boxes - i + 1) * rf(a, m[i])) / rf(a * boxes, D.items))
expect = {"family.projective": True, "family.normalized": False}
