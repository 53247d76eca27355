"""A random constant has continuous paths."""

from sympy import Interval

from workbench import ContinuousPaths, Family, MultivariateNormal, PositiveDefinite, Real, Subsets

D = Subsets()
x, m, Sigma = D.vector("x", Real), D.vector("m", Real), D.matrix("Sigma", PositiveDefinite)
model = Family(x, MultivariateNormal(x, m, covariance=Sigma))
pullback = ContinuousPaths(x, Interval(0, 1), m=0, Sigma=lambda s, t: 1)

# --- expected ---
# Truth: true. Cov(X_s, X_t) = 1 means X_t = Z for all t. Singular covariances are accepted:
# Sigma=lambda s, t: (1 + s)*(1 + t), also of rank one, is proved.
expect = {"pullback.concentrates": True}
