"""Mallows model under Kendall's distance: not projective when the last item is deleted from its cycle (7.8)."""

from workbench import Family, Permutations, Unit, scalar

D = Permutations()
k = D.permutation("k")
q = scalar("q", Unit)

model = Family(k, q ** D.inversions(k) * D.prod((1 - q) / (1 - q**D.i)))
refutes = ["family.projective"]
