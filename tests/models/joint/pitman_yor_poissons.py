"""A Pitman-Yor mixture of Poissons with a gamma base, by the urn scheme of Ishwaran and James (2001)."""

from sympy import KroneckerDelta as delta
from sympy import exp, factorial, gamma, rf

from workbench import Conditional, Count, Family, Joint, Plate, Positive, Seating, Unit, scalar

N = Plate("N")
z = N.partition("z")
B = z.blocks
n, b = N.i, B.i
x, lam, sigma = N.vector("x", Count), B.vector("lam", Positive), scalar("sigma", Unit)
theta, shape, scale = (scalar(name, Positive) for name in ("theta", "shape", "scale"))


def poisson(v, mean):
    return exp(-mean) * mean**v / factorial(v)


def gamma_law(v, a, s):
    return v ** (a - 1) * exp(-v / s) / (gamma(a) * s**a)


def predictive(v, a, rate):
    return rf(a, v) / factorial(v) * rate**a / (1 + rate) ** (a + v)


def joins(r, c, itself=0):
    total = N.sum(delta(z[n], c) * x[n], but=r) + itself * x[r]
    return (z.sizes[c] - sigma) * predictive(x[r], shape + total, 1 / scale + z.sizes[c] + itself)


def starts(r, rate=1 / scale):
    return (theta + sigma * B.size) * predictive(x[r], shape, rate)


weight = sigma ** (B.size - 1) * gamma(theta / sigma + B.size) / gamma(theta / sigma + 1) / rf(theta + 1, N.size - 1)
model = Joint(
    Family(z, weight * B.prod(gamma(z.sizes[b] - sigma) / gamma(1 - sigma))),
    Family(lam, B.prod(gamma_law(lam[b], shape, scale))),
    Family(x, N.prod(poisson(x[n], lam[z[n]]))),
    observed=[x],
    claims={
        "collapsed": Seating(z, joins, starts, without=[lam]),
        "given_the_means": Seating(z, lambda r, c: (z.sizes[c] - sigma) * poisson(x[r], lam[c]), starts),
        "block_counting_the_item": Seating(z, lambda r, c: joins(r, c, itself=1), starts, without=[lam]),
        "scale_for_rate": Seating(z, joins, lambda r: starts(r, scale), without=[lam]),
    },
)


# --- expected ---
def block_mean(c):
    return gamma_law(lam[c], shape + N.sum(delta(z[n], c) * x[n]), scale / (1 + scale * z.sizes[c]))


reference = {"z": model.claims["collapsed"], "lam": Conditional(lam, block_mean)}
oracle_sizes = [{"N": size} for size in range(1, 5)]
expect = {
    "joint.normalized": True,
    "conditional.z": True,
    "conditional.lam": True,
    "claim.collapsed": True,
    "claim.given_the_means": True,
    "claim.block_counting_the_item": False,
    "claim.scale_for_rate": False,
}
