"""Survival indicators with beta priors on the hazards; death is absorbing."""

from sympy import beta

from workbench import Binary, Family, Model, Positive, Prefixes, Unit

D = Prefixes()
i = D.i
x = D.vector("x", Binary)
h = D.vector("h", Unit)
a = D.vector("a", Positive)
b = D.vector("b", Positive)
first = h[1] ** (1 - x[1]) * (1 - h[1]) ** x[1]
step = x[i - 1] * (x[i] * (1 - h[i]) + (1 - x[i]) * h[i]) + (1 - x[i - 1]) * (1 - x[i])
model = Model(
    Family(x, first * D.prod(step, start=2)),
    Family(h, D.prod(h[i] ** (a[i] - 1) * (1 - h[i]) ** (b[i] - 1) / beta(a[i], b[i]))),
)

# --- expected ---
expect = {
    "likelihood.normalized": True,
    "likelihood.projective": True,
    "prior.normalized": True,
    "prior.projective": True,
    "update.conjugate": True,
    "update.projective": True,
}
