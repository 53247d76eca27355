"""Normal vectors of known covariance.

The mean has a normal prior.
"""

from workbench import Family, Model, MultivariateNormal, PositiveDefinite, Real, Subsets

D = Subsets()
x, mu, R = D.vector("x", Real), D.vector("mu", Real), D.matrix("R", PositiveDefinite)
m, Sigma = D.vector("m", Real), D.matrix("Sigma", PositiveDefinite)

model = Model(
    Family(x, MultivariateNormal(x, mu, covariance=R)), Family(mu, MultivariateNormal(mu, m, covariance=Sigma))
)
refutes = ["update.projective"]
