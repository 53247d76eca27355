"""Tobit regression.

A normal response is recorded as 0 whenever it is negative (Tobin, 1958).
The variance of the errors is called noise.
"""

from sympy import Eq, Piecewise, sqrt

from workbench import Family, InverseGamma, Joint, Normal, Phi, Plate, Positive, Real, WithAtoms, array, scalar

N, P = Plate("N"), Plate("P")
n, p = N.i, P.i
X, beta, y = array("X", Real, N, P), P.vector("beta", Real), N.vector("y", WithAtoms(Positive, 0))
noise, v, a, b = (scalar(name, Positive) for name in ("noise", "v", "a", "b"))

mean = P.sum(X[n, p] * beta[p])
model = Joint(
    Family(beta, P.prod(Normal(beta[p], 0, variance=v))),
    Family(noise, InverseGamma(noise, a, scale=b)),
    Family(y, N.prod(Piecewise((Phi(-mean / sqrt(noise)), Eq(y[n], 0)), (Normal(y[n], mean, variance=noise), True)))),
    observed=[y],
)
