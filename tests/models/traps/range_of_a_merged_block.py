"""The range of y ends at a[1], which a merge of the only two coordinates would lengthen. The mass is a[1]/sum(a)."""

from sympy import Interval

from workbench import Dirichlet, Family, Positive, Prefixes, Simplex, scalar

D = Prefixes()
p, a = D.vector("p", Simplex), D.vector("a", Positive)
y = scalar("y", Interval.open(0, a[1]))

model = Family((p, y), Dirichlet(p, a) / D.sum(a[D.i]))

# --- expected ---
expect = {"family.normalized": False}
