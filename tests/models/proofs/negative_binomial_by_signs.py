"""Negative-binomial block counts, written with a binomial coefficient of a negative number."""

from sympy import binomial

from workbench import Count, Family, Partitions, Positive, Unit, scalar

D = Partitions()
i = D.i
r = D.vector("r", Positive)
x = D.vector("x", Count)
p = scalar("p", Unit)
model = Family(x, D.prod(binomial(-r[i], x[i]) * (-p) ** x[i] * (1 - p) ** r[i]))

# --- expected ---
expect = {"family.normalized": True, "family.projective": True}
