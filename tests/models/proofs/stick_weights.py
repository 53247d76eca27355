"""The weights of a stick that is broken by beta variables."""

from sympy import Interval, beta

from workbench import Family, Positive, Prefixes

D = Prefixes()
i = D.i
p = D.vector("p", lambda p: Interval.open(0, 1 - D.sum(p[i], stop=i - 1)))
a, b = D.vector("a", Positive), D.vector("b", Positive)
rest = 1 - D.sum(p[i], stop=i - 1)
model = Family(
    p, D.prod(p[i] ** (a[i] - 1) * (rest - p[i]) ** (b[i] - 1) / rest ** (a[i] + b[i] - 1) / beta(a[i], b[i]))
)

# --- expected ---
# Each factor is a scaled beta density.
expect = {"family.normalized": True, "family.projective": True}
