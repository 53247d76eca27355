"""A stochastic block model with known labels, and beta priors within and between the blocks."""

from sympy import KroneckerDelta, Range

from workbench import Beta, Binary, Family, Graphs, Model, Positive, Unit, scalar

D = Graphs()
u, v = D.ends
x, z = D.vector("x", Binary), D.vertices("z", Range(3))
p, q = scalar("p", Unit), scalar("q", Unit)
a, b, c, d = (scalar(name, Positive) for name in "abcd")
same, edge = KroneckerDelta(z[u], z[v]), x[u, v]

model = Model(
    Family(x, D.prod((p**edge * (1 - p) ** (1 - edge)) ** same * (q**edge * (1 - q) ** (1 - edge)) ** (1 - same))),
    Family((p, q), Beta(p, a, b) * Beta(q, c, d)),
)
expect = {
    "likelihood.normalized": True,
    "likelihood.projective": True,
    "prior.normalized": True,
    "prior.projective": True,
    "update.conjugate": True,
    "update.projective": False,
}
