"""Counts with weights 1/x**2, and Euler's constant for them."""

from sympy import S, pi

from workbench import Family, Subsets

D = Subsets()
i = D.i
x = D.vector("x", S.Naturals)
model = Family(x, D.prod(6 / (pi * x[i]) ** 2))

# --- expected ---
expect = {"family.normalized": True, "family.projective": True}
