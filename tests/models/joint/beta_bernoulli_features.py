"""The finite feature model behind the Indian buffet process (Griffiths and Ghahramani, 2011)."""

from sympy import Eq, Piecewise, beta, factorial, gamma

from workbench import Binary, Conditional, Expectation, Family, Joint, Marginal, Plate, Positive, Unit, array, scalar

N, K = Plate("N"), Plate("K")
n, k = N.i, K.i
z, p, alpha = array("z", Binary, N, K), K.vector("p", Unit), scalar("alpha", Positive)
share = alpha / K.size


def feature(r, j, total=N.size + share):
    chance = (N.sum(z[n, j], but=r) + share) / total
    return Piecewise((chance, Eq(z[r, j], 1)), (1 - chance, True))


def feature_counting_itself(r, j):
    owners = N.sum(z[n, j])
    return (owners + share) ** z[r, j] * (N.size - owners + 1) ** (1 - z[r, j])


owners = N.sum(z[n, k])
column = share * gamma(owners + share) * factorial(N.size - owners) / gamma(N.size + 1 + share)
model = Joint(
    Family(p, K.prod(share * p[k] ** (share - 1))),
    Family(z, N.prod(K.prod(p[k] ** z[n, k] * (1 - p[k]) ** (1 - z[n, k])))),
    claims={
        "feature": Conditional(z, feature, without=[p]),
        "feature_counting_itself": Conditional(z, feature_counting_itself, without=[p], normalize=True),
        "denominator_of_the_limit": Conditional(z, lambda r, j: feature(r, j, N.size), without=[p]),
        "matrix": Marginal([p], K.prod(column)),
        "ones": Expectation(K.sum(owners), N.size * alpha / (1 + share)),
    },
)


# --- expected ---
def popularity(j):
    ones, zeros = share + N.sum(z[n, j]), 1 + N.sum(1 - z[n, j])
    return p[j] ** (ones - 1) * (1 - p[j]) ** (zeros - 1) / beta(ones, zeros)


reference = {
    "p": Conditional(p, popularity),
    "z": Conditional(z, lambda r, j: p[j] * z[r, j] + (1 - p[j]) * (1 - z[r, j])),
}
oracle_sizes = [{"N": 1, "K": 1}, {"N": 2, "K": 2}, {"N": 3, "K": 2}, {"N": 1, "K": 3}, {"N": 4, "K": 1}]
expect = {
    "joint.normalized": True,
    "conditional.p": True,
    "conditional.z": True,
    "claim.feature": True,
    "claim.feature_counting_itself": False,
    "claim.denominator_of_the_limit": False,
    "claim.matrix": True,
    "claim.ones": True,
}
