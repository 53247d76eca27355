"""Each coordinate lies above the floor of the last, so the mass is above 1."""

from sympy import Interval, exp, floor, oo

from workbench import Family, Prefixes

D = Prefixes()
i = D.i
x = D.vector("x", lambda x: Interval.open(floor(x[i - 1]), oo), initial=0)

model = Family(x, D.prod(exp(x[i - 1] - x[i])))

# --- expected ---
expect = {"family.normalized": False, "family.projective": False}
