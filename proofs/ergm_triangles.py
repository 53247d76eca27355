"""An exponential random graph with triangles.

A law that weighs edges and triangles is not projective (Shalizi and Rinaldo, 2013). One that is: `beta_graph`.
"""

from sympy import exp

from workbench import Binary, Family, Graphs, Real, scalar

D = Graphs()
x = D.vector("x", Binary)
a, b = scalar("a", Real), scalar("b", Real)
edges = D.sum(x[D.i])
triangles = D.sum_sets(lambda u, v, w: x[u, v] * x[v, w] * x[u, w])

model = Family(x, exp(a * edges + b * triangles), normalize=True)
refutes = ["family.projective"]
