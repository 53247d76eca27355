"""The first three tosses of a coin, listed, with a beta prior."""

from itertools import product

from workbench import Beta, Family, Model, Positive, System, Unit, scalar

D = System(range(1, 4), lambda n: product((0, 1), repeat=n), lambda word, fine, coarse: word[:coarse], complete=True)
x, p = D.point("x"), scalar("p", Unit)
a, b = scalar("a", Positive), scalar("b", Positive)

model = Model(
    Family(x, D.table(x, lambda word, n: p ** sum(word) * (1 - p) ** (n - sum(word)))), Family(p, Beta(p, a, b))
)
expect = {
    "likelihood.normalized": True,
    "likelihood.projective": True,
    "prior.normalized": True,
    "prior.projective": True,
    "projectors.compose": True,
    "update.conjugate": True,
    "update.projective": False,
}
