"""Linear regression on known covariates z, with a normal-inverse-gamma prior. Dropping a covariate changes y."""

from workbench import (
    Family,
    InverseGamma,
    Model,
    MultivariateNormal,
    Normal,
    Positive,
    PositiveDefinite,
    Real,
    Subsets,
    dot,
    scalar,
)

D = Subsets()
y, z = scalar("y", Real), D.vector("z", Real)
v, w = scalar("v", Positive), D.vector("w", Real)
m, V = D.vector("m", Real), D.matrix("V", PositiveDefinite)
a, b = scalar("a", Positive), scalar("b", Positive)

prior = Family((v, w), InverseGamma(v, a, scale=b) * MultivariateNormal(w, m, covariance=v * V))
model = Model(Family(y, Normal(y, dot(z, w), variance=v)), prior)
refutes = ["likelihood.projective", "update.projective"]
