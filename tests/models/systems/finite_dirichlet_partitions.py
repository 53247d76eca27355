"""The partition that a symmetric Dirichlet law on finitely many boxes induces."""

from sympy import Range, oo, rf

from workbench import Family, Positive, SetPartitions, scalar

D = SetPartitions()
i = D.i
m = D.blocks("m")

a, boxes = scalar("a", Positive), scalar("boxes", Range(1, oo))

model = Family(m, D.prod((boxes - i + 1) * rf(a, m[i])) / rf(a * boxes, D.items))
expect = {"family.normalized": True, "family.projective": True}
undecided = ["family.normalized"]
