"""Blocks that are empty or exponential, and add up."""

from sympy import Eq, Piecewise, exp

from workbench import Family, Partitions, Positive, WithAtoms

D = Partitions()
i = D.i
x, a = D.vector("x", WithAtoms(Positive, 0)), D.vector("a", Positive)

model = Family(x, D.prod(Piecewise((exp(-a[i]), Eq(x[i], 0)), ((1 - exp(-a[i])) * exp(-x[i]), True))))

# --- expected ---
# The atoms of two blocks merge rightly, but the sum of two exponentials is none.
expect = {"family.normalized": True, "family.projective": False}
