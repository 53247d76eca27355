"""A Gaussian process whose prior covariance is a multiple of the noise's."""

from sympy import exp, pi, sqrt

from workbench import Family, Model, Positive, PositiveDefinite, Real, Subsets, det, dot, scalar

D = Subsets()
i, n = D.i, D.size
y = D.vector("y", Real)
f = D.vector("f", Real)
m = D.vector("m", Real)
K = D.matrix("K", PositiveDefinite)
c = scalar("c", Positive)


def g(z, C):
    return exp(-dot(z, C**-1 * z) / 2) / sqrt((2 * pi) ** n * det(C))


model = Model(Family(y, g(y - f, K)), Family(f, g(f - m, K / c)))

# --- expected ---
expect = {
    "likelihood.normalized": True,
    "likelihood.projective": True,
    "prior.normalized": True,
    "prior.projective": True,
    "update.conjugate": True,
    "update.projective": True,
}
