"""Counts of edges between nodes with popularity weights (Caron and Fox, 2017)."""

from sympy import exp

from workbench import (
    Conditional,
    Count,
    Exchangeable,
    Expectation,
    Family,
    Gamma,
    Joint,
    Plate,
    Poisson,
    Positive,
    array,
    scalar,
)

N = Plate("N", ordered=True)
n = N.i
w, m = N.vector("w", Positive), array("m", Count, N, N)
a = scalar("a", Positive)


def degree(r):
    return N.sum(m[r, n] + m[n, r])


def weight(r, own=1):
    return w[r] ** (a - 1 + degree(r)) * exp(-w[r] - 2 * w[r] * N.sum(w[n], but=r) - own * w[r] ** 2)


model = Joint(
    Family(w, N.prod(Gamma(w[n], a, rate=1))),
    Family(m, N.prod(lambda i: N.prod(Poisson(m[i, n], w[i] * w[n])))),
    observed=[m],
    claims={
        "weight": Conditional(w, weight, normalize=True),
        "diagonal_twice": Conditional(w, lambda r: weight(r, 2), normalize=True),
        "edges": Expectation(N.sum(lambda i: N.sum(m[i, n])), N.size * a + N.size**2 * a**2),
        "order": Exchangeable(w, without=[m]),
    },
)

# --- expected ---
expect = {
    "joint.normalized": True,
    "claim.weight": True,
    "claim.edges": True,
    "claim.order": True,
    "claim.diagonal_twice": False,
}
