"""Probit regression through latent normals (Albert and Chib, 1993)."""

from sympy import Piecewise, erf, exp, pi, sqrt

from workbench import Binary, Conditional, Family, Joint, Marginal, Plate, Positive, Real, array, scalar

N, P = Plate("N"), Plate("P")
n, p = N.i, P.i
X, beta = array("X", Real, N, P), P.vector("beta", Real)
u, y, t = N.vector("u", Real), N.vector("y", Binary), scalar("t", Positive)


def normal(v, mean, precision):
    return sqrt(precision / (2 * pi)) * exp(-precision * (v - mean) ** 2 / 2)


def score(r):
    return P.sum(X[r, p] * beta[p])


def agrees(r):
    return Piecewise((y[r], u[r] > 0), (1 - y[r], True))


def probit(scale):
    return N.prod((1 + (2 * y[n] - 1) * erf(score(n) / scale)) / 2)


prior = P.prod(normal(beta[p], 0, t))
model = Joint(
    Family(beta, prior),
    Family(u, N.prod(normal(u[n], score(n), 1))),
    Family(y, N.prod(agrees(n))),
    observed=[y],
    claims={
        "probit": Marginal([u], prior * probit(sqrt(2))),
        "erf_for_phi": Marginal([u], prior * probit(1)),
        "untruncated": Conditional(u, lambda r: normal(u[r], score(r), 1), normalize=True),
    },
)


# --- expected ---
def coefficient(j):
    precision = t + N.sum(X[n, j] ** 2)
    return normal(beta[j], N.sum(X[n, j] * (u[n] - P.sum(X[n, p] * beta[p], but=j))) / precision, precision)


reference = {
    "beta": Conditional(beta, coefficient),
    "u": Conditional(
        u, lambda r: 2 * agrees(r) * normal(u[r], score(r), 1) / (1 + (2 * y[r] - 1) * erf(score(r) / sqrt(2)))
    ),
}
oracle_sizes = [{"N": 1, "P": 2}, {"N": 2, "P": 3}]
expect = {
    "joint.normalized": True,
    "conditional.beta": True,
    "conditional.u": True,
    "claim.probit": True,
    "claim.erf_for_phi": False,
    "claim.untruncated": False,
}
