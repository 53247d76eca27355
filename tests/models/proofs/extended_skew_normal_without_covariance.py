"""The extended skew normal law, with the covariance left out of its constant."""

from sympy import erf, sqrt

from workbench import Family, MultivariateNormal, PositiveDefinite, Real, Subsets, dot, scalar

D = Subsets()
x, m, c = (D.vector(name, Real) for name in "xmc")
K, tau = D.matrix("K", PositiveDefinite), scalar("tau", Real)


def Phi(t):
    return (1 + erf(t / sqrt(2))) / 2


tilt = Phi(tau + dot(c, x - m)) / Phi(tau / sqrt(1 + dot(c, c)))
model = Family(x, MultivariateNormal(x, m, covariance=K) * tilt)

# --- expected ---
# At size 1 the constant is right only where K is 1.
expect = {"family.normalized": False}
