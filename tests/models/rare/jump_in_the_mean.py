"""A Gaussian process whose mean jumps at one time has no continuous paths."""

from sympy import Piecewise, exp

from workbench import ContinuousPaths, Family, MultivariateNormal, PositiveDefinite, Real, Subsets

D = Subsets()
x, m, Sigma = D.vector("x", Real), D.vector("m", Real), D.matrix("Sigma", PositiveDefinite)

model = Family(x, MultivariateNormal(x, m, covariance=Sigma))
pullback = ContinuousPaths(x, m=lambda s: Piecewise((0, s < 1), (1, True)), Sigma=lambda s, t: exp(-abs(s - t)))
