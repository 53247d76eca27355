"""A partition of Gibbs type, whose recursion takes the discount off only once."""

from sympy import Eq, Function, Interval, oo, rf

from workbench import Family, SetPartitions, scalar

D = SetPartitions()
m, n, k = D.blocks("m"), D.items, D.size
sigma = scalar("sigma", Interval.open(-oo, 1))
V = Function("V")

model = Family(
    m,
    V(n, k) * D.prod(rf(1 - sigma, m[D.i] - 1)),
    given=[Eq(V(n, k), (n - sigma) * V(n + 1, k) + V(n + 1, k + 1)), Eq(V(1, 1), 1)],
)

# --- expected ---
# The recursion is right for one block, and so up to two items, but not for two blocks.
expect = {"family.normalized": False, "family.projective": False}
