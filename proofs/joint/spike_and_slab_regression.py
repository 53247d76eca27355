"""Linear regression with a spike and slab prior.

Each coefficient is exactly 0, or normal, and the chance of inclusion has a beta law (Mitchell and Beauchamp, 1988).
The variance of the errors is called noise, and that of a coefficient that is not 0 is called slab.
"""

from sympy import Eq, Piecewise, exp, sqrt

from workbench import (
    Beta,
    Conditional,
    Family,
    InverseGamma,
    Joint,
    Normal,
    Plate,
    Positive,
    Real,
    Unit,
    WithAtoms,
    array,
    scalar,
)

N, P = Plate("N"), Plate("P")
n, p = N.i, P.i
X, y = array("X", Real, N, P), N.vector("y", Real)
beta, w = P.vector("beta", WithAtoms(Real, 0)), scalar("w", Unit)
noise, slab, a, b, c, d = (scalar(name, Positive) for name in ("noise", "slab", "a", "b", "c", "d"))


def coefficient(j):
    precision = 1 / slab + N.sum(X[n, j] ** 2) / noise
    mean = N.sum(X[n, j] * (y[n] - P.sum(X[n, p] * beta[p], but=j))) / (noise * precision)
    odds = w / (1 - w) * exp(precision * mean**2 / 2) / sqrt(slab * precision)
    return Piecewise((1, Eq(beta[j], 0)), (odds * Normal(beta[j], mean, variance=1 / precision), True)) / (1 + odds)


model = Joint(
    Family(w, Beta(w, a, b)),
    Family(noise, InverseGamma(noise, c, scale=d)),
    Family(beta, P.prod(Piecewise((1 - w, Eq(beta[p], 0)), (w * Normal(beta[p], 0, variance=slab), True)))),
    Family(y, N.prod(Normal(y[n], P.sum(X[n, p] * beta[p]), variance=noise))),
    observed=[y],
    claims={"coefficient": Conditional(beta, coefficient)},
)
