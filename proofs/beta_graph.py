"""The beta model of a graph.

Each vertex has its own tendency to form edges, and the degrees are sufficient (Chatterjee, Diaconis and Sly, 2011).
"""

from sympy import exp

from workbench import Binary, Family, Graphs, Real

D = Graphs()
u, v = D.ends
x = D.vector("x", Binary)
b = D.vertices("b", Real)

model = Family(x, D.prod(exp((b[u] + b[v]) * x[u, v]) / (1 + exp(b[u] + b[v]))))
