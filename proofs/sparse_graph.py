"""Sparse Erdos-Renyi graph, with edge probability c over the number of vertices: not projective."""

from workbench import Binary, Family, Graphs, Unit, scalar

D = Graphs()
i = D.i
x = D.vector("x", Binary)
c = scalar("c", Unit)
p = c / D.order

model = Family(x, D.prod(p ** x[i] * (1 - p) ** (1 - x[i])))
refutes = ["family.projective"]
