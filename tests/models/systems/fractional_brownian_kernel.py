"""Fractional Brownian motion."""

from sympy import Abs, Interval, exp, oo, pi, sqrt

from workbench import Family, Prefixes, Real, Unit, det, dot, scalar

D = Prefixes()
f = D.vector("f", Real)
time = D.vector("time", lambda time: Interval.open(time[D.i - 1], oo), initial=0)
hurst = scalar("hurst", Unit)
K = D.covariance(lambda u, v: (u ** (2 * hurst) + v ** (2 * hurst) - Abs(u - v) ** (2 * hurst)) / 2, time)

model = Family(f, exp(-dot(f, K**-1 * f) / 2) / sqrt((2 * pi) ** D.size * det(K)))
expect = {"family.normalized": True, "family.projective": True}
