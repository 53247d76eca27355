"""The polar angle of a von Mises-Fisher direction in three dimensions."""

from sympy import Interval, cos, exp, pi, sin, sinh

from workbench import Family, Positive, Subsets, scalar

D = Subsets()
i = D.i
x = D.vector("x", Interval.open(0, pi))
k = scalar("k", Positive)
model = Family(x, D.prod(k * sin(x[i]) * exp(k * cos(x[i])) / (2 * sinh(k))))

# --- expected ---
expect = {"family.normalized": True, "family.projective": True}
