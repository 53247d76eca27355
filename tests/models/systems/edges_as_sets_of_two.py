"""The number of edges, written as a sum over the sets of two vertices."""

from sympy import exp

from workbench import Binary, Family, Graphs, Real, scalar

D = Graphs()
x, c = D.vector("x", Binary), scalar("c", Real)

model = Family(x, exp(c * D.sum_sets(lambda u, v: x[u, v])), normalize=True)
expect = {"family.normalized": True, "family.projective": True}
