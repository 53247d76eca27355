"""A periodic covariance that decays, with white noise."""

from sympy import exp, pi, sin, sqrt

from workbench import Family, Positive, Prefixes, Real, det, dot, scalar

D = Prefixes()
f = D.vector("f", Real)
site = D.vector("site", Real)
length, period, noise = (scalar(name, Positive) for name in ("length", "period", "noise"))
K = D.covariance(lambda u, v: exp(-2 * sin(pi * (u - v) / period) ** 2 - (u - v) ** 2 / length), site, nugget=noise)

model = Family(f, exp(-dot(f, K**-1 * f) / 2) / sqrt((2 * pi) ** D.size * det(K)))
expect = {"family.normalized": True, "family.projective": True}
