"""Logarithmic series counts, with the canonical prior derived."""

from sympy import S, log

from workbench import Family, Model, Subsets, Unit

D = Subsets()
i = D.i
x = D.vector("x", S.Naturals)
t = D.vector("t", Unit)
model = Model(Family(x, D.prod(-(t[i] ** x[i]) / (x[i] * log(1 - t[i])))))

# --- expected ---
expect = {
    "likelihood.normalized": True,
    "likelihood.projective": True,
    "prior.normalized": True,
    "prior.projective": True,
    "update.conjugate": True,
    "update.projective": True,
}
