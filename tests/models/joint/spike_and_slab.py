"""Replicated effects switched on by indicators (Kuo and Mallick, 1998), with the effects integrated out."""

from sympy import beta, exp, pi, sqrt

from workbench import Binary, Conditional, Family, Joint, Plate, Positive, Real, Unit, array, scalar

J, N = Plate("J"), Plate("N")
j, n = J.i, N.i
y, effect, on, w = array("y", Real, J, N), J.vector("effect", Real), J.vector("on", Binary), scalar("w", Unit)
slab, noise, a, b = (scalar(name, Positive) for name in ("slab", "noise", "a", "b"))


def normal(v, mean, variance):
    return exp(-((v - mean) ** 2) / (2 * variance)) / sqrt(2 * pi * variance)


def fit(i):
    return exp(slab * N.sum(y[i, n]) ** 2 / (2 * noise * (noise + N.size * slab)))


def inclusion(odds, penalty=sqrt(noise / (noise + N.size * slab))):
    return lambda i: (odds(i) * penalty * fit(i)) ** on[i] / (1 + odds(i) * penalty * fit(i))


def urn_odds(i):
    return (a + J.sum(on[j], but=i)) / (b + J.sum(1 - on[j], but=i))


model = Joint(
    Family(w, w ** (a - 1) * (1 - w) ** (b - 1) / beta(a, b)),
    Family(on, J.prod(w * on[j] + (1 - w) * (1 - on[j]))),
    Family(effect, J.prod(normal(effect[j], 0, slab))),
    Family(y, J.prod(N.prod(normal(y[j, n], on[j] * effect[j], noise)))),
    observed=[y],
    claims={
        "inclusion": Conditional(on, inclusion(lambda i: w / (1 - w)), without=[effect]),
        "inclusion_by_the_urn": Conditional(on, inclusion(urn_odds), without=[effect, w]),
        "no_determinant": Conditional(on, inclusion(lambda i: w / (1 - w), penalty=1), without=[effect]),
        "chance_for_odds": Conditional(on, inclusion(lambda i: w), without=[effect]),
    },
)


# --- expected ---
def size_of_effect(i):
    variance = 1 / (1 / slab + on[i] * N.size / noise)
    return normal(effect[i], variance * on[i] * N.sum(y[i, n]) / noise, variance)


ones, zeros = a + J.sum(on[j]), b + J.size - J.sum(on[j])
reference = {
    "effect": Conditional(effect, size_of_effect),
    "w": Conditional(w, w ** (ones - 1) * (1 - w) ** (zeros - 1) / beta(ones, zeros)),
}
expect = {
    "joint.normalized": True,
    "conditional.effect": True,
    "conditional.w": True,
    "claim.inclusion": True,
    "claim.inclusion_by_the_urn": True,
    "claim.no_determinant": False,
    "claim.chance_for_odds": False,
}
