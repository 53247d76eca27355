"""A Gaussian process with a squared exponential covariance.

The covariance is a function of the sites, with white noise added.
"""

from sympy import exp, pi, sqrt

from workbench import Family, Positive, Real, Subsets, det, dot, scalar

D = Subsets()
f = D.vector("f", Real)
site = D.vector("site", Real)
height, length, noise = (scalar(name, Positive) for name in ("height", "length", "noise"))
K = D.covariance(lambda u, v: height * exp(-((u - v) ** 2) / (2 * length**2)), site, nugget=noise)

model = Family(f, exp(-dot(f, K**-1 * f) / 2) / sqrt((2 * pi) ** D.size * det(K)))
