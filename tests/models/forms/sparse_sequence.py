"""A sequence of normal means, each with a slab of probability w[i]."""

from sympy import Ne, Piecewise, exp, pi, sqrt

from workbench import Family, Model, Positive, Real, Subsets, Unit, WithAtoms

D = Subsets()
i = D.i
x, mu = D.vector("x", Real), D.vector("mu", WithAtoms(Real, 0))
w, m, v = D.vector("w", Unit), D.vector("m", Real), D.vector("v", Positive)
slab = exp(-((mu[i] - m[i]) ** 2) / (2 * v[i])) / sqrt(2 * pi * v[i])

model = Model(
    likelihood=Family(x, D.prod(exp(-((x[i] - mu[i]) ** 2) / 2) / sqrt(2 * pi))),
    prior=Family(mu, D.prod(Piecewise((w[i] * slab, Ne(mu[i], 0)), (1 - w[i], True)))),
)

# --- expected ---
# The coordinates are independent, and each is a mixture of two conjugate priors.
expect = {"prior.normalized": True, "prior.projective": True, "update.conjugate": True, "update.projective": True}
