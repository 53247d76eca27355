"""First-passage times of a simple walk with a downward drift."""

from sympy import Interval, Rational, binomial

from workbench import Count, Family, Subsets, scalar

D = Subsets()
i = D.i
x = D.vector("x", Count)
p = scalar("p", Interval.open(0, Rational(1, 2)))
model = Family(x, D.prod(binomial(2 * x[i], x[i]) / (x[i] + 1) * p ** x[i] * (1 - p) ** (x[i] + 1)))

# --- expected ---
expect = {"family.normalized": True, "family.projective": True}
