"""A planar rotor chain in an external field."""

from sympy import Interval, cos, exp, pi

from workbench import Family, Positive, Prefixes, scalar

D = Prefixes()
i = D.i
x = D.vector("x", Interval.Ropen(0, 2 * pi))
J = scalar("J", Positive)
h = scalar("h", Positive)
model = Family(x, exp(J * D.sum(cos(x[i] - x[i - 1]), start=2) + h * D.sum(cos(x[i]))), normalize=True)

# --- expected ---
expect = {"family.normalized": True, "family.projective": False}
