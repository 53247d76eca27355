"""The number of boxes that n balls occupy, among at least n."""

from sympy import Range, ff, oo

from workbench import Family, scalar, stirling2

n = scalar("n", Range(1, oo))
boxes, k = scalar("boxes", Range(n, oo)), scalar("k", Range(1, n + 1))

model = Family(k, stirling2(n, k) * ff(boxes, k) / boxes**n)

# --- expected ---
# Each of the boxes**n ways is a partition of the balls, and a box for each block.
expect = {"family.normalized": True}
