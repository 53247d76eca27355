"""A stochastic block model that draws two kinds of vertex, and then the edges."""

from workbench import Binary, Family, Graphs, Unit, scalar

D = Graphs()
u, v = D.ends
z, x = D.vertices("z", Binary), D.vector("x", Binary)
share, p = scalar("share", Unit), scalar("p", Unit)
chance = p / (1 + z[u] + z[v])
labels = D.prod_sets(lambda w: share ** z[w] * (1 - share) ** (1 - z[w]))

model = Family((z, x), labels * D.prod(chance ** x[u, v] * (1 - chance) ** (1 - x[u, v])))
expect = {"family.normalized": True, "family.projective": True}
