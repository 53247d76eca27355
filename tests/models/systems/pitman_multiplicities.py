"""Pitman's sampling formula, in the numbers of blocks of each size."""

from sympy import Eq, Piecewise, factorial, rf

from workbench import Count, Family, Positive, Prefixes, Unit, scalar

D = Prefixes()
i, d = D.i, D.size
a, theta = D.vector("a", Count), scalar("theta", Positive)
sigma, blocks = scalar("sigma", Unit), D.sum(a[i])
weights = D.prod((rf(1 - sigma, i - 1) / factorial(i)) ** a[i] / factorial(a[i]))
density = factorial(d) * sigma**blocks * rf(theta / sigma, blocks) / rf(theta, d) * weights
model = Family(a, Piecewise((density, Eq(D.sum(i * a[i]), d)), (0, True)))

# --- expected ---
# It counts the partitions of the Pitman-Yor process.
expect = {"family.normalized": True}
