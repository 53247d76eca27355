"""Probit regression.

Each outcome is the sign of a latent normal variable (Albert and Chib, 1993).
"""

from sympy import Piecewise, erf, sqrt

from workbench import Binary, Family, Joint, Marginal, Normal, Plate, Positive, Real, array, scalar

N, P = Plate("N"), Plate("P")
n, p = N.i, P.i
X, beta, v = array("X", Real, N, P), P.vector("beta", Real), scalar("v", Positive)
u, y = N.vector("u", Real), N.vector("y", Binary)

score, prior = P.sum(X[n, p] * beta[p]), P.prod(Normal(beta[p], 0, variance=v))
model = Joint(
    Family(beta, prior),
    Family(u, N.prod(Normal(u[n], score, variance=1))),
    Family(y, N.prod(Piecewise((y[n], u[n] > 0), (1 - y[n], True)))),
    observed=[y],
    claims={"probit": Marginal([u], prior * N.prod((1 + (2 * y[n] - 1) * erf(score / sqrt(2))) / 2))},
)
