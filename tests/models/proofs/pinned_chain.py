"""A Gaussian chain pinned at both ends, with its constant left to be derived."""

from sympy import exp

from workbench import Family, Prefixes, Real, Unit

D = Prefixes()
i, n = D.i, D.size
x = D.vector("x", Real)
t = D.vector("t", Unit)
model = Family(x, exp(-(x[1] ** 2 + x[n] ** 2 + D.sum((x[i] - x[i - 1]) ** 2, start=2)) / 2), normalize=True)

# --- expected ---
expect = {"family.normalized": True, "family.projective": False}
