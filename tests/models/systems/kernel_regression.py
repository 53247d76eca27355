"""Regression with a stationary kernel: the posterior is Gaussian, but its covariance is not of that form."""

from sympy import exp

from workbench import Family, Model, MultivariateNormal, Normal, Positive, Real, Subsets

D = Subsets()
x, site = D.vector("x", Real), D.vector("site", Real)
K = D.covariance(lambda u, v: exp(-((u - v) ** 2)), site, nugget=1)
f, m, noise = D.vector("f", Real), D.vector("m", Real), D.vector("noise", Positive)

model = Model(Family(x, Normal(x, f, variance=noise)), Family(f, MultivariateNormal(f, m, covariance=K)))
expect = {
    "likelihood.normalized": True,
    "likelihood.projective": True,
    "prior.normalized": True,
    "prior.projective": True,
    "update.any_covariance": True,
    "update.conjugate": False,
}
