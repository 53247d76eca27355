"""The sparse Erdős-Rényi graph.

The chance of an edge is `c` over the number of vertices, which is not projective. With a fixed chance it is: see
`erdos_renyi`.
"""

from workbench import Binary, Family, Graphs, Unit, scalar

D = Graphs()
i = D.i
x = D.vector("x", Binary)
c = scalar("c", Unit)
p = c / D.order

model = Family(x, D.prod(p ** x[i] * (1 - p) ** (1 - x[i])))
refutes = ["family.projective"]
