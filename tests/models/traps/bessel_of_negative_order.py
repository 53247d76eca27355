"""I_k is I_-k, so near 0 its reciprocal is like x**k for negative k, and is not integrable."""

from sympy import Range, besseli, oo

from workbench import Family, Unit, scalar

x, k = scalar("x", Unit), scalar("k", Range(-oo, 0))

model = Family(x, 1 / besseli(k, x), normalize=True)

# --- expected ---
expect = {"family.normalized": False}
