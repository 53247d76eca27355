"""The degree model, with the first vertex twice in its constant."""

from workbench import Binary, Family, Graphs, Positive

D = Graphs()
u, v = D.ends
x, w = D.vector("x", Binary), D.vertices("w", Positive)

model = Family(x, D.prod((w[u] * w[v]) ** x[u, v] / (1 + w[u] ** 2)))
expect = {"family.normalized": False, "family.projective": False}
