"""Mallows model under Kendall's distance, with its prior left to be derived."""

from workbench import Family, Model, Rankings, Unit, scalar

D = Rankings()
r = D.ranking("r")
q = scalar("q", Unit)
constant = D.prod((1 - q) / (1 - q**D.i))

model = Model(likelihood=Family(r, q ** D.inversions(r) * constant))
refutes = ["prior.projective", "update.projective", "statistic.projective"]
