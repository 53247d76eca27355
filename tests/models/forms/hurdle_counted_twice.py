"""A hurdle whose density was not scaled down to make room for the atom."""

from sympy import Eq, Piecewise, exp

from workbench import Family, Positive, Subsets, Unit, WithAtoms

D = Subsets()
i = D.i
x, p = D.vector("x", WithAtoms(Positive, 0)), D.vector("p", Unit)

model = Family(x, D.prod(Piecewise((p[i], Eq(x[i], 0)), (exp(-x[i]), True))))

# --- expected ---
# Each coordinate has the mass 1 + p[i]. Without the atom, both claims would hold.
expect = {"family.normalized": False, "family.projective": False}
