"""A mixture whose weights add up to 1 at size 1 only."""

from sympy import exp, gamma, sqrt

from workbench import Family, Positive, Subsets, Unit, scalar

D = Subsets()
i = D.i
y, e = scalar("y", Positive), scalar("e", Unit)
w, a = D.vector("w", Positive), D.vector("a", Positive)
kernels = D.sum(w[i] * y ** (a[i] - 1) * exp(-y) / gamma(a[i])) / sqrt(D.sum(w[i] ** 2))
model = Family(y, e * exp(-y) + (1 - e) * kernels)

# --- expected ---
# With w = (1, 1) the kernels have the mass sqrt(2).
expect = {"family.normalized": False}
