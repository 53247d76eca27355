"""Normal vectors of known precision, with a normal prior on the mean. Deleting rows of a precision conditions."""

from workbench import Family, Model, MultivariateNormal, PositiveDefinite, Real, Subsets

D = Subsets()
x, mu, Q = D.vector("x", Real), D.vector("mu", Real), D.matrix("Q", PositiveDefinite)
m, Sigma = D.vector("m", Real), D.matrix("Sigma", PositiveDefinite)

likelihood = Family(x, MultivariateNormal(x, mu, covariance=Q**-1))
model = Model(likelihood, Family(mu, MultivariateNormal(mu, m, covariance=Sigma)))
refutes = ["likelihood.projective", "update.projective"]
