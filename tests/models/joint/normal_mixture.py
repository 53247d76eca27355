"""A finite mixture of normals, with its weights collapsed in the step for a label."""

from sympy import KroneckerDelta as delta
from sympy import exp, gamma, pi, sqrt

from workbench import Conditional, Family, Joint, Plate, Positive, Real, Simplex, scalar

N, K = Plate("N"), Plate("K")
n, k = N.i, K.i
x, z = N.vector("x", Real), N.vector("z", K)
mu, tau, p = K.vector("mu", Real), K.vector("tau", Positive), K.vector("p", Simplex)
a, t = scalar("a", Positive), scalar("t", Positive)


def normal(v, mean, precision):
    return sqrt(precision / (2 * pi)) * exp(-precision * (v - mean) ** 2 / 2)


def label(r):
    return (a + N.sum(delta(z[n], z[r]), but=r)) * normal(x[r], mu[z[r]], tau[z[r]])


def label_counting_itself(r):
    return (a + N.sum(delta(z[n], z[r]))) * normal(x[r], mu[z[r]], tau[z[r]])


model = Joint(
    Family(p, gamma(K.size * a) * K.prod(p[k] ** (a - 1) / gamma(a))),
    Family(mu, K.prod(normal(mu[k], 0, t))),
    Family(tau, K.prod(exp(-tau[k]))),
    Family(z, N.prod(p[z[n]])),
    Family(x, N.prod(normal(x[n], mu[z[n]], tau[z[n]]))),
    observed=[x],
    claims={
        "label": Conditional(z, label, without=[p], normalize=True),
        "label_counting_itself": Conditional(z, label_counting_itself, without=[p], normalize=True),
    },
)


# --- expected ---
def total(j, e=1):
    return N.sum(delta(z[n], j) * e)


def gamma_law(v, shape, rate):
    return rate**shape * v ** (shape - 1) * exp(-rate * v) / gamma(shape)


reference = {
    "mu": Conditional(
        mu, lambda j: normal(mu[j], tau[j] * total(j, x[n]) / (t + tau[j] * total(j)), t + tau[j] * total(j))
    ),
    "tau": Conditional(tau, lambda j: gamma_law(tau[j], 1 + total(j) / 2, 1 + total(j, (x[n] - mu[j]) ** 2) / 2)),
    "p": Conditional(p, gamma(K.size * a + N.size) * K.prod(p[k] ** (a + total(k) - 1) / gamma(a + total(k)))),
    "z": Conditional(
        z, lambda r: p[z[r]] * normal(x[r], mu[z[r]], tau[z[r]]) / K.sum(p[k] * normal(x[r], mu[k], tau[k]))
    ),
}
expect = {
    "joint.normalized": True,
    "conditional.mu": True,
    "conditional.tau": True,
    "conditional.p": True,
    "conditional.z": True,
    "claim.label": True,
    "claim.label_counting_itself": False,
}
