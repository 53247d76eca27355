"""Labels under a mixture of two Dirichlet processes."""

from sympy import gamma

from workbench import Family, Model, OneHot, Partitions, Positive, Simplex, Unit, scalar

D = Partitions()
i = D.i
x = D.vector("x", OneHot)
p = D.vector("p", Simplex)
a = D.vector("a", Positive)
b = D.vector("b", Positive)
w = scalar("w", Unit)


def dirichlet(c):
    return gamma(D.sum(c[i])) * D.prod(p[i] ** (c[i] - 1) / gamma(c[i]))


model = Model(Family(x, D.prod(p[i] ** x[i])), Family(p, w * dirichlet(a) + (1 - w) * dirichlet(b)))

# --- expected ---
expect = {
    "likelihood.normalized": True,
    "likelihood.projective": True,
    "prior.normalized": True,
    "prior.projective": True,
    "update.conjugate": True,
    "update.projective": False,
}
