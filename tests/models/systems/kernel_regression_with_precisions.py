"""Regression is conjugate once the prior carries the precision that each site has gained."""

from sympy import Interval, exp, oo

from workbench import Family, Model, MultivariateNormal, Normal, Positive, Real, Sample, Subsets

D = Subsets()
x, site = D.vector("x", Real), D.vector("site", Real)
K = D.covariance(lambda u, v: exp(-((u - v) ** 2)), site, nugget=1)
f, m, noise = D.vector("f", Real), D.vector("m", Real), D.vector("noise", Positive)
gained = D.vector("gained", Interval(0, oo))
i, data, precision = D.i, Sample(), K**-1 + D.diag(gained)
later = (precision + data.size * D.diag(1 / noise[i])) ** -1

model = Model(
    Family(x, Normal(x, f, variance=noise)),
    Family(f, MultivariateNormal(f, m, covariance=precision**-1)),
    {gained[i]: gained[i] + data.size / noise[i], m: later * (precision * m + D.diag(1 / noise[i]) * data.sum(x))},
)
expect = {
    "likelihood.normalized": True,
    "likelihood.projective": True,
    "prior.normalized": True,
    "prior.projective": False,
    "update.conjugate": True,
    "update.projective": False,
}
