"""A Gaussian process of known correlations, with a prior on its amplitude."""

from sympy import exp, gamma, pi, sqrt

from workbench import Family, Model, Positive, Real, Subsets, det, dot, scalar

D = Subsets()
x, site = D.vector("x", Real), D.vector("site", Real)
K = D.covariance(lambda u, v: exp(-((u - v) ** 2)), site, nugget=1)
height, a, b = (scalar(name, Positive) for name in ("height", "a", "b"))

model = Model(
    Family(x, exp(-dot(x, K**-1 * x) / (2 * height)) / sqrt((2 * pi * height) ** D.size * det(K))),
    Family(height, b**a * height ** (-a - 1) * exp(-b / height) / gamma(a)),
)
expect = {
    "likelihood.normalized": True,
    "likelihood.projective": True,
    "prior.normalized": True,
    "prior.projective": True,
    "update.conjugate": True,
    "update.projective": False,
}
