"""Exponential coordinates whose rate grows after the millionth."""

from sympy import Max, exp

from workbench import Family, Positive, Prefixes

D = Prefixes()
i = D.i
x = D.vector("x", Positive)
model = Family(x, D.prod(exp(-Max(1, i - 10**6) * x[i])))

# --- expected ---
expect = {"family.normalized": False, "family.projective": False}
