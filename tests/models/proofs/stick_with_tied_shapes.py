"""A stick whose pieces share one shape."""

from sympy import Interval, Range, beta

from workbench import Family, Model, Positive, Prefixes, scalar

D = Prefixes()
i = D.i
p = D.vector("p", lambda p: Interval.open(0, 1 - D.sum(p[i], stop=i - 1)))
a, b = D.vector("a", Positive), scalar("b", Positive)
x = D.vector("x", lambda x: Range(0, 2 - D.sum(x[i], stop=i - 1)))
rest = 1 - D.sum(p[i], stop=i - 1)
likelihood = Family(x, D.prod(p[i] ** x[i]) * (1 - D.sum(p[i])) ** (1 - D.sum(x[i])))
prior = Family(p, D.prod(p[i] ** (a[i] - 1) * (rest - p[i]) ** (b - 1) / rest ** (a[i] + b - 1) / beta(a[i], b)))
model = Model(likelihood, prior)

# --- expected ---
# b[i] would differ.
expect = {"update.conjugate": False}
