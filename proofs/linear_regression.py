"""Linear regression.

The covariates `z` are known, and the prior is normal-inverse-gamma. Dropping a covariate changes the law of `y`, so
the likelihood is not projective in the covariates. The posterior is right for any fixed set of them.
"""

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
