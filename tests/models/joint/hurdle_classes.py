"""Amounts that are 0 or gamma, in latent classes with their own chances and rates."""

from sympy import KroneckerDelta as delta
from sympy import Piecewise

from workbench import Beta, Conditional, Family, Gamma, Joint, Plate, Positive, Unit, WithAtoms, scalar

N, K = Plate("N"), Plate("K")
n, k = N.i, K.i
x, z = N.vector("x", WithAtoms(Positive, 0)), N.vector("z", K)
p, rate = K.vector("p", Unit), K.vector("rate", Positive)
shape, a, b = (scalar(name, Positive) for name in ("shape", "a", "b"))


def posterior_rate(j, counted):
    members = N.sum(delta(z[n], j) * counted)
    return Gamma(rate[j], a + shape * members, rate=b + N.sum(delta(z[n], j) * x[n]))


model = Joint(
    Family(p, K.prod(Beta(p[k], 1, 1))),
    Family(rate, K.prod(Gamma(rate[k], a, rate=b))),
    Family(z, N.prod(1 / K.size)),
    Family(x, N.prod(Piecewise(((1 - p[z[n]]) * Gamma(x[n], shape, rate=rate[z[n]]), x[n] > 0), (p[z[n]], True)))),
    observed=[x],
    claims={
        "rate": Conditional(rate, lambda j: posterior_rate(j, 1 - delta(x[n], 0))),
        "zeros_counted": Conditional(rate, lambda j: posterior_rate(j, 1)),
    },
)

# --- expected ---
expect = {
    "joint.normalized": True,
    "conditional.p": True,
    "conditional.rate": True,
    "conditional.z": True,
    "claim.rate": True,
    "claim.zeros_counted": False,
}
