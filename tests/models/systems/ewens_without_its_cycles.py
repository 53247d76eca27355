"""Ewens's sampling formula without the division by the size of each block."""

from sympy import KroneckerDelta, factorial, rf

from workbench import Count, Family, Positive, Prefixes, scalar

D = Prefixes()
i, d = D.i, D.size
a, theta = D.vector("a", Count), scalar("theta", Positive)
weights = D.prod(theta ** a[i] / factorial(a[i]))
model = Family(a, KroneckerDelta(D.sum(i * a[i]), d) * factorial(d) / rf(theta, d) * weights)

# --- expected ---
# At size 2 the mass is (theta + 2)/(theta + 1).
expect = {"family.normalized": False}
