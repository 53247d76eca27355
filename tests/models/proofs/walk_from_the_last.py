"""A Gaussian walk that starts at its last coordinate."""

from sympy import exp, pi

from workbench import Family, Prefixes, Real

D = Prefixes()
i, n = D.i, D.size
x = D.vector("x", Real)
model = Family(x, exp(-(x[n] ** 2) / 2 - D.sum((x[i - 1] - x[i]) ** 2, start=2) / 2) / (2 * pi) ** (n / 2))

# --- expected ---
expect = {"family.normalized": True, "family.projective": False}
