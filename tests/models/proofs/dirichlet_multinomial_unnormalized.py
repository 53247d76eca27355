"""Dirichlet-multinomial counts with a total fixed by a delta, and no constant."""

from sympy import KroneckerDelta, exp, loggamma

from workbench import Count, Family, Partitions, Positive, scalar

D = Partitions()
i = D.i
x = D.vector("x", Count)
a = D.vector("a", Positive)
N = scalar("N", Count)
model = Family(
    x, KroneckerDelta(N, D.sum(x[i])) * exp(D.sum(loggamma(x[i] + a[i]) - loggamma(x[i] + 1))), normalize=True
)

# --- expected ---
expect = {"family.normalized": True, "family.projective": True}
