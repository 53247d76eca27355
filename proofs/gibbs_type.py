"""Every partition of Gibbs type (Gnedin and Pitman, 2006)."""

from sympy import Eq, Function, Interval, oo, rf

from workbench import Family, SetPartitions, scalar

D = SetPartitions()
m, n, k = D.blocks("m"), D.items, D.size
sigma = scalar("sigma", Interval.open(-oo, 1))
V = Function("V")

model = Family(
    m,
    V(n, k) * D.prod(rf(1 - sigma, m[D.i] - 1)),
    given=[Eq(V(n, k), (n - sigma * k) * V(n + 1, k) + V(n + 1, k + 1)), Eq(V(1, 1), 1)],
)
