"""A lattice field with a quartic potential, cut at the end."""

from sympy import exp

from workbench import Family, Prefixes, Real

D = Prefixes()
i = D.i
x = D.vector("x", Real)
model = Family(x, exp(-D.sum((x[i] - x[i - 1]) ** 2, start=2) - D.sum(x[i] ** 4)), normalize=True)

# --- expected ---
expect = {"family.normalized": True, "family.projective": False}
