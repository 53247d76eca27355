"""A tournament: the earlier of two players wins in proportion to its strength."""

from workbench import Binary, Family, Graphs, Positive

D = Graphs()
u, v = D.ends
x, w = D.vector("x", Binary), D.vertices("w", Positive)

model = Family(x, D.prod(w[u] ** x[u, v] * w[v] ** (1 - x[u, v]) / (w[u] + w[v])))
expect = {"family.normalized": True, "family.projective": True}
