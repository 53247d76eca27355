"""Gamma shapes that fall with the position, and pass 0 after the fiftieth."""

from sympy import Interval, exp, oo

from workbench import Family, Positive, Prefixes, scalar

D = Prefixes()
i = D.i
x = D.vector("x", Positive)
a = scalar("a", Interval.open(50, oo))
model = Family(x, D.prod(x[i] ** (a - i) * exp(-x[i])), normalize=True)

# --- expected ---
expect = {"family.normalized": False}
