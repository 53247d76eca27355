"""Pupils in classes, where each class has a latent type."""

from sympy import KroneckerDelta as delta
from sympy import exp, factorial, gamma

from workbench import Conditional, Count, Family, Gamma, Joint, Marginal, Plate, Poisson, Positive

N, C, K = Plate("N"), Plate("C"), Plate("K")
n, c, k = N.i, C.i, K.i
room, kind, y, lam = N.vector("room", C), C.vector("kind", K), N.vector("y", Count), K.vector("lam", Positive)


def of_kind(j, e=1):
    return N.sum(delta(kind[room[n]], j) * e)


def label(r):
    return lam[kind[r]] ** N.sum(delta(room[n], r) * y[n]) * exp(-lam[kind[r]] * N.sum(delta(room[n], r)))


model = Joint(
    Family(lam, K.prod(exp(-lam[k]))),
    Family(kind, C.prod(1 / K.size)),
    Family(y, N.prod(Poisson(y[n], lam[kind[room[n]]]))),
    observed=[y],
    claims={
        "rate": Conditional(lam, lambda j: Gamma(lam[j], 1 + of_kind(j, y[n]), rate=1 + of_kind(j))),
        "rate_counting_classes": Conditional(
            lam, lambda j: Gamma(lam[j], 1 + of_kind(j, y[n]), rate=1 + C.sum(delta(kind[c], j)))
        ),
        "kind": Conditional(kind, label, normalize=True),
        "evidence": Marginal(
            [lam],
            K.size**-C.size
            * K.prod(gamma(1 + of_kind(k, y[n])) / (1 + of_kind(k)) ** (1 + of_kind(k, y[n])))
            / N.prod(factorial(y[n])),
        ),
    },
)

# --- expected ---
expect = {
    "joint.normalized": True,
    "conditional.lam": True,
    "conditional.kind": True,
    "claim.rate": True,
    "claim.kind": True,
    "claim.evidence": True,
    "claim.rate_counting_classes": False,
}
