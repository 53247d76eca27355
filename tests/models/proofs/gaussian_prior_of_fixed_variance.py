"""Gaussian observations under Gaussian priors whose variance cannot change."""

from sympy import exp

from workbench import Family, Model, Real, Subsets

D = Subsets()
i = D.i
x = D.vector("x", Real)
u = D.vector("u", Real)
m = D.vector("m", Real)
model = Model(
    Family(x, D.prod(exp(-((x[i] - u[i]) ** 2) / 2)), normalize=True),
    Family(u, D.prod(exp(-((u[i] - m[i]) ** 2) / 2)), normalize=True),
)

# --- expected ---
expect = {
    "likelihood.normalized": True,
    "likelihood.projective": True,
    "prior.normalized": True,
    "prior.projective": True,
    "update.conjugate": False,
}
