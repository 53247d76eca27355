"""Multinomial counts that each range up to the total, which a delta fixes."""

from sympy import KroneckerDelta, Range, S, factorial

from workbench import Family, Partitions, Simplex, scalar

D = Partitions()
i = D.i
N = scalar("N", S.Naturals)
x = D.vector("x", Range(0, N + 1))
p = D.vector("p", Simplex)
model = Family(x, KroneckerDelta(D.sum(x[i]) - N, 0) * factorial(N) * D.prod(p[i] ** x[i] / factorial(x[i])))

# --- expected ---
expect = {"family.normalized": True, "family.projective": True}
