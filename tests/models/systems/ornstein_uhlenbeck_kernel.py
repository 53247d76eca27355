"""The Ornstein-Uhlenbeck process, without its constant."""

from sympy import Abs, Interval, exp, oo

from workbench import Family, Positive, Prefixes, Real, dot, scalar

D = Prefixes()
f = D.vector("f", Real)
time = D.vector("time", lambda time: Interval.open(time[D.i - 1], oo), initial=0)
rate = scalar("rate", Positive)
K = D.covariance(lambda u, v: exp(-rate * Abs(u - v)) / (2 * rate), time)

model = Family(f, exp(-dot(f, K**-1 * f) / 2), normalize=True)
expect = {"family.normalized": True, "family.projective": True}
