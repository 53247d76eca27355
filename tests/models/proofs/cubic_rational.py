"""A rational density with a real pole and a pair of complex ones."""

from sympy import pi, sqrt

from workbench import Family, Positive, Subsets

D = Subsets()
i = D.i
x = D.vector("x", Positive)
model = Family(x, D.prod(3 * sqrt(3) / (2 * pi * (1 + x[i] ** 3))))

# --- expected ---
expect = {"family.normalized": True, "family.projective": True}
