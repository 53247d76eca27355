"""The multivariate extended skew normal law."""

from sympy import erf, sqrt

from workbench import Family, MultivariateNormal, PositiveDefinite, Real, Subsets, dot, scalar

D = Subsets()
x, m, c = (D.vector(name, Real) for name in "xmc")
K, tau = D.matrix("K", PositiveDefinite), scalar("tau", Real)


def Phi(t):
    return (1 + erf(t / sqrt(2))) / 2


tilt = Phi(tau + dot(c, x - m)) / Phi(tau / sqrt(1 + dot(c, K * c)))
model = Family(x, MultivariateNormal(x, m, covariance=K) * tilt)

# --- expected ---
# The form c'(x - m) is normal, with the variance c'Kc.
expect = {"family.normalized": True}
