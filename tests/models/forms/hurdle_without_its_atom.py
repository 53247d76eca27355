"""A hurdle on a plain interval, where the point 0 has no mass."""

from sympy import Eq, Interval, Piecewise, exp, oo

from workbench import Family, Positive, Unit, scalar

x = scalar("x", Interval(0, oo))
p, rate = scalar("p", Unit), scalar("rate", Positive)

model = Family(x, Piecewise((p, Eq(x, 0)), ((1 - p) * rate * exp(-rate * x), True)))

# --- expected ---
# The mass is 1 - p.
expect = {"family.normalized": False}
