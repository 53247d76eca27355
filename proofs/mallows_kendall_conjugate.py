"""Mallows model under Kendall's distance, with a conjugate prior for its dispersion."""

from workbench import Family, Model, Positive, Rankings, Unit, scalar

D = Rankings()
r = D.ranking("r")
q = scalar("q", Unit)
a, b = scalar("a", Positive), scalar("b", Positive)
constant = D.prod((1 - q) / (1 - q**D.i))

model = Model(
    likelihood=Family(r, q ** D.inversions(r) * constant),
    prior=Family(q, q ** (a - 1) * constant**b, normalize=True),
)
refutes = ["prior.projective", "update.projective", "statistic.projective"]
