"""Gaussian observations with Student priors on their means."""

from sympy import exp, pi, sqrt

from workbench import Family, Model, Positive, Real, Subsets, scalar

D = Subsets()
i = D.i
x = D.vector("x", Real)
t = D.vector("t", Real)
m = D.vector("m", Real)
s = D.vector("s", Positive)
nu = scalar("nu", Positive)
model = Model(
    Family(x, D.prod(exp(-((x[i] - t[i]) ** 2) / 2) / sqrt(2 * pi))),
    Family(t, D.prod((1 + (t[i] - m[i]) ** 2 / (nu * s[i] ** 2)) ** (-(nu + 1) / 2)), normalize=True),
)

# --- expected ---
expect = {
    "likelihood.normalized": True,
    "likelihood.projective": True,
    "prior.normalized": True,
    "prior.projective": True,
    "update.conjugate": False,
}
