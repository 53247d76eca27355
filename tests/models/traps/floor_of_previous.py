"""Each coordinate lies above the floor of the last, so integrating it out gives more than 1."""

from sympy import Interval, exp, floor, oo

from workbench import Family, Prefixes

D = Prefixes()
i = D.i
x = D.vector("x", lambda x: Interval.open(floor(x[i - 1]), oo), initial=0)

model = Family(x, D.prod(exp(x[i - 1] - x[i])))

# --- expected ---
expect = {"family.projective": False}
