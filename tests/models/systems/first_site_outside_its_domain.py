"""The first site is the initial value, which is negative, and so is its variance."""

from sympy import Min, exp, pi, sqrt

from workbench import Family, Positive, Prefixes, Real, det, dot

D = Prefixes()
f = D.vector("f", Real)
site = D.vector("site", Positive, start=2, initial=-5)
K = D.covariance(Min, site, nugget=1)

model = Family(f, exp(-dot(f, K**-1 * f) / 2) / sqrt((2 * pi) ** D.size * det(K)))
expect = {"family.normalized": False}
undecided = ["family.normalized"]
