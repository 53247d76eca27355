"""Ewens's sampling formula, in the numbers of blocks of each size."""

from sympy import KroneckerDelta, factorial, rf

from workbench import Count, Family, Positive, Prefixes, scalar

D = Prefixes()
i, d = D.i, D.size
a, theta = D.vector("a", Count), scalar("theta", Positive)
weights = D.prod((theta / i) ** a[i] / factorial(a[i]))
model = Family(a, KroneckerDelta(D.sum(i * a[i]), d) * factorial(d) / rf(theta, d) * weights)

# --- expected ---
# It counts the partitions of the Chinese restaurant process.
expect = {"family.normalized": True}
