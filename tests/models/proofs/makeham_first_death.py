"""Gompertz-Makeham lifetimes: the hazards of blocks add under the minimum."""

from sympy import Min, exp

from workbench import Family, Partitions, Positive, scalar

D = Partitions()
i = D.i
x = D.vector("x", Positive, merge=Min)
a = D.vector("a", Positive)
b = D.vector("b", Positive)
c = scalar("c", Positive)
model = Family(x, D.prod((a[i] + b[i] * exp(c * x[i])) * exp(-a[i] * x[i] - b[i] * (exp(c * x[i]) - 1) / c)))

# --- expected ---
expect = {"family.normalized": True, "family.projective": True}
