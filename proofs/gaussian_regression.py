"""Gaussian process regression.

A random function is observed with independent noise of known variance.
"""

from workbench import Family, Model, MultivariateNormal, Normal, Positive, PositiveDefinite, Real, Subsets

D = Subsets()
x, theta, noise = D.vector("x", Real), D.vector("theta", Real), D.vector("noise", Positive)
m, Sigma = D.vector("m", Real), D.matrix("Sigma", PositiveDefinite)

likelihood = Family(x, Normal(x, theta, variance=noise))
model = Model(likelihood, Family(theta, MultivariateNormal(theta, m, covariance=Sigma)))
refutes = ["update.projective"]
