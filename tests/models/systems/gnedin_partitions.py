"""Gnedin's Gibbs-type partitions, with finitely many blocks in the limit."""

from sympy import factorial, gamma, rf

from workbench import Family, SetPartitions, Unit, scalar

D = SetPartitions()
i = D.i
m = D.blocks("m")

g = scalar("g", Unit)
n, k = D.items, D.size

model = Family(m, gamma(k) * rf(1 - g, k - 1) * rf(g, n - k) * D.prod(factorial(m[i])) / (gamma(n) * rf(1 + g, n - 1)))
expect = {"family.normalized": True, "family.projective": True}
