"""The infinite relational model (Kemp and others, 2006), with a partition of the rows and one of the columns."""

from sympy import KroneckerDelta as delta
from sympy import beta, gamma

from workbench import Bernoulli, Binary, Family, Joint, Plate, Positive, Seating, Unit, array, scalar

R, C = Plate("R"), Plate("C")
z, w = R.partition("z"), C.partition("w")
r, c, g, h = R.i, C.i, z.blocks.i, w.blocks.i
eta, x, a = array("eta", Unit, z.blocks, w.blocks), array("x", Binary, R, C), scalar("a", Positive)


def crp(P, v):
    return gamma(a) / gamma(a + P.size) * v.blocks.prod(a * gamma(v.sizes[v.blocks.i]))


def ones(i):
    return C.sum(delta(w[c], h) * x[i, c])


def start(i):
    return a * w.blocks.prod(beta(1 + ones(i), 1 + w.sizes[h] - ones(i)))


def joins(i, b):
    return z.sizes[b] * C.prod(eta[b, w[c]] ** x[i, c] * (1 - eta[b, w[c]]) ** (1 - x[i, c]))


model = Joint(
    Family(z, crp(R, z)),
    Family(w, crp(C, w)),
    Family(eta, 1),
    Family(x, R.prod(C.prod(Bernoulli(x[r, c], eta[z[r], w[c]])))),
    observed=[x],
    claims={"row": Seating(z, joins, start), "row_without_its_cells": Seating(z, joins, lambda i: a)},
)

# --- expected ---
expect = {
    "joint.normalized": True,
    "conditional.eta": True,
    "conditional.z": True,
    "conditional.w": True,
    "claim.row": True,
    "claim.row_without_its_cells": False,
}
