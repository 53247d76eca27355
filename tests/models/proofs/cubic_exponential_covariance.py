"""A powered exponential covariance whose power passes 2."""

from sympy import Abs, Interval, exp, oo

from workbench import Family, MultivariateNormal, Positive, Prefixes, Real, scalar

D = Prefixes()
site = D.vector("site", lambda site: Interval.open(site[D.i - 1], oo), initial=0)
f, length = D.vector("f", Real), scalar("length", Positive)
K = D.covariance(lambda u, v: exp(-((Abs(u - v) / length) ** 3)), site)
model = Family(f, MultivariateNormal(f, 0, covariance=K))

# --- expected ---
# Three sites that lie close together give a negative determinant.
expect = {"family.normalized": False}
