"""Binomial block counts with one log-odds, and the canonical prior derived."""

from sympy import Range, S, binomial, exp

from workbench import Family, Model, Partitions, Real, scalar

D = Partitions()
i = D.i
N = D.vector("N", S.Naturals)
x = D.vector("x", Range(0, N[i] + 1))
t = scalar("t", Real)
model = Model(Family(x, D.prod(binomial(N[i], x[i]) * exp(t * x[i])), normalize=True))

# --- expected ---
expect = {
    "likelihood.normalized": True,
    "likelihood.projective": True,
    "prior.normalized": True,
    "prior.projective": True,
    "update.conjugate": True,
    "update.projective": True,
}
