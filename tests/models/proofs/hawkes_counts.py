"""Counts whose rate grows with the earlier counts."""

from sympy import exp, factorial

from workbench import Count, Family, Positive, Prefixes, scalar

D = Prefixes()
i = D.i
x, mu, c = D.vector("x", Count), scalar("mu", Positive), D.vector("c", Positive)
rate = mu + D.sum(c[i] * x[i], stop=i - 1)
model = Family(x, D.prod(rate ** x[i] * exp(-rate) / factorial(x[i])))

# --- expected ---
# Each factor is a Poisson law.
expect = {"family.normalized": True, "family.projective": True}
