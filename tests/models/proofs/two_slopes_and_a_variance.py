"""Regression of a vector on two regressors, whose coefficients are correlated in the prior."""

from workbench import Family, Model, MultivariateNormal, Positive, PositiveDefinite, Real, Subsets, scalar

D = Subsets()
y, B1, B2, M1, M2 = (D.vector(name, Real) for name in ("y", "B1", "B2", "M1", "M2"))
x1, x2, r = (scalar(name, Real) for name in ("x1", "x2", "r"))
k1, k2 = scalar("k1", Positive), scalar("k2", Positive)
Sigma = D.matrix("Sigma", PositiveDefinite)
first = MultivariateNormal(B1, M1, covariance=Sigma / k1)
second = MultivariateNormal(B2, M2 + r * (B1 - M1), covariance=Sigma / k2)
model = Model(Family(y, MultivariateNormal(y, x1 * B1 + x2 * B2, covariance=Sigma)), Family((B1, B2), first * second))

# --- expected ---
# The precision of the two coefficients gains the products of the regressors.
expect = {"update.conjugate": True, "update.projective": True}
