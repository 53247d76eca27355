"""A path that loses mass at each node but the root."""

from workbench import Family, Trees, Unit

D = Trees()
i = D.i
x, theta = D.path("x"), D.vector("theta", Unit)
left, right = D.turns(x)

model = Family(x, D.prod((theta[i] / i) ** left * (1 - theta[i]) ** right))
expect = {"family.normalized": False, "family.projective": False}
