"""A Gaussian process observed under noise with a covariance function."""

from sympy import exp

from workbench import Family, Model, MultivariateNormal, PositiveDefinite, Real, Subsets

D = Subsets()
x, site = D.vector("x", Real), D.vector("site", Real)
K = D.covariance(lambda u, v: exp(-((u - v) ** 2)), site, nugget=1)
f, m, Sigma = D.vector("f", Real), D.vector("m", Real), D.matrix("Sigma", PositiveDefinite)

model = Model(Family(x, MultivariateNormal(x, f, covariance=K)), Family(f, MultivariateNormal(f, m, covariance=Sigma)))
expect = {
    "likelihood.normalized": True,
    "likelihood.projective": True,
    "prior.normalized": True,
    "prior.projective": True,
    "update.conjugate": True,
    "update.projective": False,
}
