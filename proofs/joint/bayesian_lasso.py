"""The Bayesian lasso.

A Laplace prior is written as an exponential mixture of normals (Park and Casella, 2008).
"""

from sympy import Abs, exp, sqrt

from workbench import Exponential, Family, InverseGamma, Joint, Marginal, Normal, Plate, Positive, Real, array, scalar

N, P = Plate("N"), Plate("P")
n, p = N.i, P.i
X, y, beta, s = array("X", Real, N, P), N.vector("y", Real), P.vector("beta", Real), P.vector("s", Positive)
noise, lam, a, b = (scalar(name, Positive) for name in ("noise", "lam", "a", "b"))

prior = InverseGamma(noise, a, scale=b)
likelihood = N.prod(Normal(y[n], P.sum(X[n, p] * beta[p]), variance=noise))
rate = lam / sqrt(noise)
model = Joint(
    Family(noise, prior),
    Family(s, P.prod(Exponential(s[p], rate=lam**2 / 2))),
    Family(beta, P.prod(Normal(beta[p], 0, variance=noise * s[p]))),
    Family(y, likelihood),
    observed=[y],
    claims={"laplace": Marginal([s], prior * P.prod(rate / 2 * exp(-rate * Abs(beta[p]))) * likelihood)},
)
