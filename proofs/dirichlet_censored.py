"""The Dirichlet process under censoring.

An observation that is known only to lie in a union of blocks takes the posterior out of the Dirichlet family. For
observations that are seen in full, see `dirichlet_process`.
"""

from sympy import gamma

from workbench import Diagram, Family, Model, OneHot, Partitions, Positive, Simplex

D = Partitions()
i = D.i
x = D.vector("x", OneHot)
theta = D.vector("theta", Simplex)
a = D.vector("a", Positive)

model = Model(
    likelihood=Family(x, D.prod(theta[i] ** x[i])),
    prior=Family(theta, gamma(D.sum(a[i])) * D.prod(theta[i] ** (a[i] - 1) / gamma(a[i]))),
)
diagrams = [Diagram.censoring()]
refutes = ["censored.conjugate"]
