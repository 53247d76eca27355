"""The partition of a mixture with one plus a Poisson number of components (Miller and Harrison, 2018)."""

from sympy import exp, factorial, hyper

from workbench import Family, Positive, SetPartitions, scalar

D = SetPartitions()
m, n, k = D.blocks("m"), D.items, D.size
lam = scalar("lam", Positive)
V = exp(-lam) * lam ** (k - 1) * factorial(k) / factorial(n + k - 1) * hyper((k + 1,), (n + k,), lam)
model = Family(m, V * D.prod(factorial(m[D.i])))

# --- expected ---
# V(n, k) = (n + k) V(n + 1, k) + V(n + 1, k + 1) is a contiguous relation of 1F1.
expect = {"family.normalized": True, "family.projective": True}
