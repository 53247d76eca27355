"""The i of a[i] is the product's, so the trace is size/(1 + a[i]), not the sum of 1/(1 + a[j])."""

from sympy import exp

from workbench import Family, Positive, Subsets, trace

D = Subsets()
i = D.i
a = D.vector("a", Positive)
x = D.vector("x", Positive)

rate = trace((D.diag(a) + a[i] * D.eye) ** -1)
model = Family(x, D.prod(D.sum(1 / (2 * a[i])) * exp(-rate * x[i])))

# --- expected ---
expect = {"family.normalized": False}
