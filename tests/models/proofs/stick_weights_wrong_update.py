"""The same stick, with an update that gives b the failures at i in place of the counts beyond i."""

from sympy import Interval, Range, beta

from workbench import Family, Model, Positive, Prefixes, Sample

D = Prefixes()
i = D.i
p = D.vector("p", lambda p: Interval.open(0, 1 - D.sum(p[i], stop=i - 1)))
a, b = D.vector("a", Positive), D.vector("b", Positive)
x = D.vector("x", lambda x: Range(0, 2 - D.sum(x[i], stop=i - 1)))
rest = 1 - D.sum(p[i], stop=i - 1)
likelihood = Family(x, D.prod(p[i] ** x[i]) * (1 - D.sum(p[i])) ** (1 - D.sum(x[i])))
prior = Family(
    p, D.prod(p[i] ** (a[i] - 1) * (rest - p[i]) ** (b[i] - 1) / rest ** (a[i] + b[i] - 1) / beta(a[i], b[i]))
)
data = Sample()
model = Model(likelihood, prior, update={a[i]: a[i] + data.sum(x[i]), b[i]: b[i] + data.sum(1 - x[i])})

# --- expected ---
# At size 2, an observation of the first piece must leave b[2] alone.
expect = {"update.conjugate": False}
