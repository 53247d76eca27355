"""A covariance that is 1 within a distance, and 0 beyond it."""

from sympy import Abs, Interval, Piecewise, oo

from workbench import Family, MultivariateNormal, Positive, Prefixes, Real, scalar

D = Prefixes()
site = D.vector("site", lambda site: Interval.open(site[D.i - 1], oo), initial=0)
f, length = D.vector("f", Real), scalar("length", Positive)
K = D.covariance(lambda u, v: Piecewise((1, Abs(u - v) < length), (0, True)), site)
model = Family(f, MultivariateNormal(f, 0, covariance=K))

# --- expected ---
# Three sites, of which only the outer two are apart, give the determinant -1.
expect = {"family.normalized": False}
