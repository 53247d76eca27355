"""Edges in proportion to the weights over their total, which each new vertex changes."""

from sympy import exp, factorial

from workbench import Count, Family, Graphs, Positive

D = Graphs()
u, v = D.ends
x, w = D.vector("x", Count), D.vertices("w", Positive)
mean = w[u] * w[v] / D.sum_sets(lambda k: w[k])

model = Family(x, D.prod(mean ** x[u, v] * exp(-mean) / factorial(x[u, v])))
expect = {"family.normalized": True, "family.projective": False}
