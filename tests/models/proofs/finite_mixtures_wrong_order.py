"""The same partition, with a parameter of 1F1 that is off by one."""

from sympy import exp, factorial, hyper

from workbench import Family, Positive, SetPartitions, scalar

D = SetPartitions()
m, n, k = D.blocks("m"), D.items, D.size
lam = scalar("lam", Positive)
V = exp(-lam) * lam ** (k - 1) * factorial(k) / factorial(n + k - 1) * hyper((k,), (n + k,), lam)
model = Family(m, V * D.prod(factorial(m[D.i])))

# --- expected ---
# One item has the mass exp(-lam)*(exp(lam) - 1)/lam.
expect = {"family.normalized": False, "family.projective": False}
