"""Kendall's distance on permutations that lose items from their cycles: conjugate, and not projective."""

from workbench import Family, Model, Permutations, Positive, Unit, scalar

D = Permutations()
k, q = D.permutation("k"), scalar("q", Unit)
a, b = scalar("a", Positive), scalar("b", Positive)
constant = D.prod((1 - q) / (1 - q**D.i))

model = Model(Family(k, q ** D.inversions(k) * constant), Family(q, q ** (a - 1) * constant**b, normalize=True))
expect = {
    "likelihood.normalized": True,
    "update.conjugate": True,
    "likelihood.projective": False,
    "update.projective": False,
}
