"""Each node stops with some chance, and a stopped node's descendants stay stopped (Wong and Ma, 2010)."""

from workbench import Beta, Binary, Family, Model, Positive, Trees, Unit, scalar

D = Trees()
i = D.i
stopped = D.vector("stopped", Binary)
rho = scalar("rho", Unit)
a, b = scalar("a", Positive), scalar("b", Positive)
root = rho ** stopped[1] * (1 - rho) ** (1 - stopped[1])
own, above = stopped[i], stopped[D.parent]
others = D.prod(own**above * (rho**own * (1 - rho) ** (1 - own)) ** (1 - above), start=2)

model = Model(Family(stopped, root * others), Family(rho, Beta(rho, a, b)))
expect = {
    "likelihood.normalized": True,
    "likelihood.projective": True,
    "prior.normalized": True,
    "prior.projective": True,
    "update.conjugate": True,
    "update.projective": False,
}
