"""The angles of a uniform point on a sphere."""

from sympy import Interval, gamma, pi, sin, sqrt

from workbench import Family, Prefixes

D = Prefixes()
i = D.i
x = D.vector("x", Interval.open(0, pi))
model = Family(x, D.prod(sin(x[i]) ** i * gamma(i / 2 + 1) / (sqrt(pi) * gamma((i + 1) / 2))))

# --- expected ---
expect = {"family.normalized": True, "family.projective": True}
