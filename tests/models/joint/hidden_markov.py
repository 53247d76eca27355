"""A hidden Markov model with Dirichlet rows, and its collapsed step (Goldwater and Griffiths, 2007)."""

from sympy import KroneckerDelta as delta
from sympy import Max, Min, Piecewise, gamma

from workbench import Conditional, Family, Joint, Plate, Positive, Simplex, array, scalar

T, K, V = Plate("T", ordered=True), Plate("K"), Plate("V")
t, k = T.i, K.i
z, y, a = T.vector("z", K), T.vector("y", V), scalar("a", Positive)
P, emit = array("P", Simplex, K, K), array("emit", Simplex, K, V)


def state(r, j):
    arrives = Piecewise((P[z[Max(r - 1, 1)], j], r > 1), (1, True))
    return arrives * Piecewise((P[j, z[Min(r + 1, T.size)]], r < T.size), (1, True)) * emit[j, y[r]]


def collapsed(r, correction=1):
    def moves(i, j=None):
        move = delta(z[t - 1], i) * (1 if j is None else delta(z[t], j))
        return T.sum(move, start=2, stop=r - 1) + T.sum(move, start=r + 2)

    before, here, after = z[Max(r - 1, 1)], z[r], z[Min(r + 1, T.size)]
    stays = correction * Piecewise((delta(before, here), r > 1), (0, True))
    leaves = (a + moves(here, after) + stays * delta(here, after)) / (K.size * a + moves(here) + stays)
    arrives = Piecewise((a + moves(before, here), r > 1), (1, True))
    return arrives * Piecewise((leaves, r < T.size), (1, True)) * emit[here, y[r]]


model = Joint(
    Family(P, K.prod(lambda i: gamma(K.size * a) / gamma(a) ** K.size * K.prod(P[i, k] ** (a - 1)))),
    Family(z, T.prod(P[z[t - 1], z[t]], start=2) / K.size),
    Family(y, T.prod(emit[z[t], y[t]])),
    observed=[y],
    claims={
        "state": Conditional(z, lambda r: state(r, z[r]), normalize=True),
        "collapsed": Conditional(z, collapsed, without=[P], normalize=True),
        "self_transitions_uncorrected": Conditional(z, lambda r: collapsed(r, 0), without=[P], normalize=True),
    },
)


# --- expected ---
def row(i):
    shape = a + T.sum(delta(z[t - 1], i) * delta(z[t], k), start=2)
    return gamma(K.sum(shape)) * K.prod(P[i, k] ** (shape - 1) / gamma(shape))


reference = {"P": Conditional(P, row), "z": Conditional(z, lambda r: state(r, z[r]) / K.sum(state(r, k)))}
oracle_sizes = [{"T": steps, "K": states, "V": 2} for steps, states in ((1, 2), (2, 3), (3, 1), (4, 3), (5, 2), (6, 2))]
expect = {
    "joint.normalized": True,
    "conditional.P": True,
    "conditional.z": True,
    "claim.state": True,
    "claim.collapsed": True,
    "claim.self_transitions_uncorrected": False,
}
