"""Multivariate hypergeometric counts, with the constant left to be derived."""

from sympy import KroneckerDelta, Range, S, binomial

from workbench import Family, Partitions, scalar

D = Partitions()
i = D.i
K = D.vector("K", S.Naturals)
x = D.vector("x", Range(0, K[i] + 1))
N = scalar("N", Range(0, D.sum(K[i]) + 1))
model = Family(x, KroneckerDelta(D.sum(x[i]), N) * D.prod(binomial(K[i], x[i])), normalize=True)

# --- expected ---
expect = {"family.normalized": True, "family.projective": True}
