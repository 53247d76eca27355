"""A partition of Gibbs type, with nothing assumed of its weights."""

from sympy import Function, Interval, oo, rf

from workbench import Family, SetPartitions, scalar

D = SetPartitions()
m, n, k = D.blocks("m"), D.items, D.size
sigma = scalar("sigma", Interval.open(-oo, 1))
V = Function("V")

model = Family(m, V(n, k) * D.prod(rf(1 - sigma, m[D.i] - 1)))

# --- expected ---
# With V = 1, two items have the mass 2 - sigma.
expect = {"family.normalized": False, "family.projective": False}
