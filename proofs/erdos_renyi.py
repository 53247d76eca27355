"""The Erdős-Rényi graph.

Each pair of vertices has an edge with one common chance, which has a beta prior.
"""

from sympy import beta

from workbench import Binary, Family, Graphs, Model, Positive, Unit, scalar

D = Graphs()
i = D.i
x = D.vector("x", Binary)
p = scalar("p", Unit)
a, b = scalar("a", Positive), scalar("b", Positive)

model = Model(
    likelihood=Family(x, D.prod(p ** x[i] * (1 - p) ** (1 - x[i]))),
    prior=Family(p, p ** (a - 1) * (1 - p) ** (b - 1) / beta(a, b)),
)
refutes = ["update.projective"]  # each pair informs p, so a subgraph has another posterior
