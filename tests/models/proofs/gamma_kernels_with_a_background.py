"""A mixture of gamma kernels, with weights that are normalized by their sum, and an exponential background."""

from sympy import exp, gamma

from workbench import Family, Positive, Subsets, Unit, scalar

D = Subsets()
i = D.i
y, e = scalar("y", Positive), scalar("e", Unit)
w, a = D.vector("w", Positive), D.vector("a", Positive)
kernels = D.sum(w[i] * y ** (a[i] - 1) * exp(-y) / gamma(a[i])) / D.sum(w[i])
model = Family(y, e * exp(-y) + (1 - e) * kernels)

# --- expected ---
# Each kernel has mass 1.
expect = {"family.normalized": True}
