"""A tie that always holds, between a coordinate and a sum that ranges over it."""

from sympy import KroneckerDelta, exp

from workbench import Family, Positive, Prefixes

D = Prefixes()
i = D.i
x = D.vector("x", Positive)
second = D.sum(KroneckerDelta(i, 2) * x[i], start=2)  # this is x[2]
model = Family(x, D.prod(exp(-x[i])) * (1 + D.sum((D.size - i) * KroneckerDelta(x[i - 1], second), start=2)))

# The term i = 3 is size - 3 at every point, so the mass is 2 at size 4.
expect = {"family.normalized": False, "family.projective": False}
