"""The beta law with shapes 1 - a and a, and its constant as a sine."""

from sympy import pi, sin

from workbench import Family, Subsets, Unit

D = Subsets()
i = D.i
x = D.vector("x", Unit)
a = D.vector("a", Unit)
model = Family(x, D.prod(sin(pi * a[i]) / pi * x[i] ** (-a[i]) * (1 - x[i]) ** (a[i] - 1)))

# --- expected ---
expect = {"family.normalized": True, "family.projective": True}
