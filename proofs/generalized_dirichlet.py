"""The weights of a broken stick, with one label.

The prior is Connor and Mosimann's (1969). An observation falls in one piece, or in the remainder.
"""

from sympy import Interval, Range, beta

from workbench import Family, Model, Positive, Prefixes

D = Prefixes()
i = D.i
p = D.vector("p", lambda p: Interval.open(0, 1 - D.sum(p[i], stop=i - 1)))
x = D.vector("x", lambda x: Range(0, 2 - D.sum(x[i], stop=i - 1)))
a, b = D.vector("a", Positive), D.vector("b", Positive)

rest = 1 - D.sum(p[i], stop=i - 1)
piece = p[i] ** (a[i] - 1) * (rest - p[i]) ** (b[i] - 1) / (rest ** (a[i] + b[i] - 1) * beta(a[i], b[i]))
model = Model(
    likelihood=Family(x, D.prod(p[i] ** x[i]) * (1 - D.sum(p[i])) ** (1 - D.sum(x[i]))),
    prior=Family(p, D.prod(piece)),
)
