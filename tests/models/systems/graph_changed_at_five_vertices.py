"""Independent edges, whose probability halves from five vertices on."""

from sympy import Piecewise

from workbench import Binary, Family, Graphs, Unit, scalar

D = Graphs()
x, p = D.vector("x", Binary), scalar("p", Unit)
chance = Piecewise((p, D.order < 5), (p / 2, True))

model = Family(x, D.prod(chance ** x[D.i] * (1 - chance) ** (1 - x[D.i])))
expect = {"family.normalized": True, "family.projective": False}
