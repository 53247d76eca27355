"""The partition of a mixture with a geometric number of components."""

from sympy import factorial, hyper

from workbench import Family, SetPartitions, Unit, scalar

D = SetPartitions()
m, n, k = D.blocks("m"), D.items, D.size
q = scalar("q", Unit)
V = (1 - q) * q ** (k - 1) * factorial(k) * factorial(k - 1) / factorial(n + k - 1) * hyper((k + 1, k), (n + k,), q)
model = Family(m, V * D.prod(factorial(m[D.i])))

# --- expected ---
# V is the mean of the falling factorial (K)_k over the rising factorial K^(n).
expect = {"family.normalized": True, "family.projective": True}
