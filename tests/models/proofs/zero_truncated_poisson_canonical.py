"""Zero-truncated Poisson counts, whose canonical prior has no closed constant."""

from sympy import S, factorial

from workbench import Family, Model, Positive, Subsets

D = Subsets()
i = D.i
x = D.vector("x", S.Naturals)
t = D.vector("t", Positive)
model = Model(Family(x, D.prod(t[i] ** x[i] / factorial(x[i])), normalize=True))

# --- expected ---
expect = {
    "likelihood.normalized": True,
    "likelihood.projective": True,
    "prior.normalized": True,
    "prior.projective": True,
    "update.conjugate": True,
    "update.projective": True,
}
