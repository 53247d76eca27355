"""A free scalar whose domain uses D.size is read at size 0."""

from sympy import Interval, exp, pi, sqrt

from workbench import Family, Prefixes, Real, SquareSummable, scalar

D = Prefixes()
i = D.i
x = D.vector("x", Real)
p = scalar("p", Interval.open(-1, 3 * D.size / (2 * D.size - 1)))  # (-1, 3), (-1, 2), ...: each contains (-1, 3/2]
v = i ** (p - 2)
model = Family(x, D.prod(exp(-(x[i] ** 2) / (2 * v)) / sqrt(2 * pi * v)))
pullback = SquareSummable(x)

# --- expected ---
# Truth: false. p = 1 lies in the domain at every size, the variances are 1/i, and sum(x[i]**2) is infinite a.s.
expect = {"pullback.concentrates": False}
