"""Poisson edges at a rate over the number of vertices: conjugate at each index, and not projective."""

from sympy import exp, factorial

from workbench import Count, Family, Gamma, Graphs, Model, Positive, scalar

D = Graphs()
u, v = D.ends
x, w = D.vector("x", Count), D.vertices("w", Positive)
rate, a, b = (scalar(name, Positive) for name in ("rate", "a", "b"))
mean = rate * w[u] * w[v] / D.order

model = Model(
    Family(x, D.prod(mean ** x[u, v] * exp(-mean) / factorial(x[u, v]))), Family(rate, Gamma(rate, shape=a, rate=b))
)
expect = {
    "likelihood.normalized": True,
    "likelihood.projective": False,
    "prior.normalized": True,
    "prior.projective": True,
    "update.conjugate": True,
    "update.projective": False,
}
