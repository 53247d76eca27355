"""Mallows's model with a dispersion for each item (Fligner and Verducci, 1986), and its conjugate prior."""

from workbench import Family, Model, Positive, Rankings, Unit, scalar

D = Rankings()
i = D.i
r, q = D.ranking("r"), D.vector("q", Unit)
a, b = D.vector("a", Positive), scalar("b", Positive)
constant = (1 - q[i]) / (1 - q[i] ** i)

model = Model(
    Family(r, D.prod(q[i] ** r[i] * constant)), Family(q, D.prod(q[i] ** (a[i] - 1) * constant**b), normalize=True)
)
expect = {
    "likelihood.normalized": True,
    "likelihood.projective": True,
    "prior.normalized": True,
    "prior.projective": True,
    "update.conjugate": True,
    "update.projective": True,
}
