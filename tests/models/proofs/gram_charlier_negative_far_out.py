"""A Gram-Charlier expansion that is negative only below -100."""

from sympy import exp, pi, sqrt

from workbench import Family, Real, Subsets

D = Subsets()
i = D.i
x = D.vector("x", Real)
model = Family(x, D.prod((1 + (x[i] ** 3 - 3 * x[i]) / 10**6) * exp(-(x[i] ** 2) / 2) / sqrt(2 * pi)))

# --- expected ---
expect = {"family.normalized": False, "family.projective": True}
