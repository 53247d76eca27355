"""The Pólya tree.

Each node of a binary tree splits its mass by an independent beta variable (Ferguson, 1974).
"""

from sympy import beta

from workbench import Family, Model, Positive, Trees, Unit

D = Trees()
i = D.i
x = D.path("x")
left, right = D.turns(x)
theta = D.vector("theta", Unit)
a = D.vector("a", Positive)
b = D.vector("b", Positive)

model = Model(
    likelihood=Family(x, D.prod(theta[i] ** left * (1 - theta[i]) ** right)),
    prior=Family(theta, D.prod(theta[i] ** (a[i] - 1) * (1 - theta[i]) ** (b[i] - 1) / beta(a[i], b[i]))),
)
