"""Normal vectors of known precision.

The mean has a normal prior. Deleting rows of a precision matrix conditions on those coordinates, and so gives no
marginal. The projective version is `multivariate_normal_known_covariance`.
"""

from workbench import Family, Model, MultivariateNormal, PositiveDefinite, Real, Subsets

D = Subsets()
x, mu, Q = D.vector("x", Real), D.vector("mu", Real), D.matrix("Q", PositiveDefinite)
m, Sigma = D.vector("m", Real), D.matrix("Sigma", PositiveDefinite)

likelihood = Family(x, MultivariateNormal(x, mu, covariance=Q**-1))
model = Model(likelihood, Family(mu, MultivariateNormal(mu, m, covariance=Sigma)))
refutes = ["likelihood.projective", "update.projective"]
