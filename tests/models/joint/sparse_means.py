"""Normal means that are exactly 0 with an unknown probability (Scott and Berger, 2006)."""

from sympy import Eq, Piecewise
from sympy import KroneckerDelta as delta

from workbench import (
    Beta,
    Conditional,
    Expectation,
    Family,
    Joint,
    Marginal,
    Normal,
    Plate,
    Positive,
    Real,
    Unit,
    WithAtoms,
    scalar,
)

J = Plate("J")
j = J.i
mu, y, w = J.vector("mu", WithAtoms(Real, 0)), J.vector("y", Real), scalar("w", Unit)
a, b, v = (scalar(name, Positive) for name in "abv")
zeros = J.sum(delta(mu[j], 0))


def spike(i):
    return w * Normal(y[i], 0, variance=1)


def slab(i):
    return (1 - w) * Normal(y[i], 0, variance=1 + v)


def mean(i, spike=spike):
    shrunk = Normal(mu[i], v * y[i] / (1 + v), variance=v / (1 + v))
    return Piecewise((spike(i), Eq(mu[i], 0)), (slab(i) * shrunk, True)) / (spike(i) + slab(i))


def urn(i):
    others = J.sum(delta(mu[j], 0), but=i)
    prior = Piecewise((a + others, Eq(mu[i], 0)), ((b + J.size - 1 - others) * Normal(mu[i], 0, variance=v), True))
    return prior * Normal(y[i], mu[i], variance=1)


model = Joint(
    Family(w, Beta(w, a, b)),
    Family(mu, J.prod(Piecewise((w, Eq(mu[j], 0)), ((1 - w) * Normal(mu[j], 0, variance=v), True)))),
    Family(y, J.prod(Normal(y[j], mu[j], variance=1))),
    observed=[y],
    claims={
        "mean": Conditional(mu, mean),
        "spike_without_its_likelihood": Conditional(mu, lambda i: mean(i, lambda _: w)),
        "urn": Conditional(mu, urn, without=[w], normalize=True),
        "share": Conditional(w, Beta(w, a + zeros, b + J.size - zeros)),
        "share_without_the_zeros": Conditional(w, Beta(w, a, b + J.size)),
        "evidence": Marginal([mu], Beta(w, a, b) * J.prod(spike(j) + slab(j))),
        "evidence_of_the_slab": Marginal([mu], Beta(w, a, b) * J.prod(slab(j))),
        "zeros": Expectation(zeros, J.size * a / (a + b)),
        "no_zeros": Expectation(zeros, 0),
    },
)

# --- expected ---
expect = {
    "joint.normalized": True,
    "conditional.mu": True,
    "conditional.w": True,
    "claim.mean": True,
    "claim.spike_without_its_likelihood": False,
    "claim.urn": True,
    "claim.share": True,
    "claim.share_without_the_zeros": False,
    "claim.evidence": True,
    "claim.evidence_of_the_slab": False,
    "claim.zeros": True,
    "claim.no_zeros": False,
}
