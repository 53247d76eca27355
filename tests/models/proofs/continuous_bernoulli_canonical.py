"""The continuous Bernoulli law, whose constant is 0/0 at one parameter."""

from sympy import exp

from workbench import Family, Model, Real, Subsets, Unit

D = Subsets()
i = D.i
x = D.vector("x", Unit)
t = D.vector("t", Real)
model = Model(Family(x, exp(D.sum(t[i] * x[i])), normalize=True))

# --- expected ---
expect = {
    "likelihood.normalized": True,
    "likelihood.projective": True,
    "prior.normalized": True,
    "prior.projective": True,
    "update.conjugate": True,
    "update.projective": True,
}
