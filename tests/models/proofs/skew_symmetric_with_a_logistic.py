"""Independent normal coordinates, skewed together by a logistic function about their means."""

from sympy import exp

from workbench import Family, Normal, Real, Subsets

D = Subsets()
i = D.i
x, m, c = (D.vector(name, Real) for name in "xmc")
model = Family(x, 2 * Normal(x, m, variance=1) / (1 + exp(-D.sum(c[i] * (x[i] - m[i])))))

# --- expected ---
# The logistic function and its mirror image add up to 1.
expect = {"family.normalized": True}
