"""The Brownian bridge on the unit interval."""

from sympy import Interval, Min, exp, pi, sqrt

from workbench import Family, Prefixes, Real, det, dot

D = Prefixes()
f = D.vector("f", Real)
time = D.vector("time", lambda time: Interval.open(time[D.i - 1], 1), initial=0)
K = D.covariance(lambda u, v: Min(u, v) - u * v, time)

model = Family(f, exp(-dot(f, K**-1 * f) / 2) / sqrt((2 * pi) ** D.size * det(K)))
expect = {"family.normalized": True, "family.projective": True}
