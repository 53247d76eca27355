"""The Mallows model with the wrong projection.

Under Kendall's distance, it is not projective when the last item is deleted from its cycle. The right version is
`mallows_kendall`.
"""

from workbench import Family, Permutations, Unit, scalar

D = Permutations()
k = D.permutation("k")
q = scalar("q", Unit)

model = Family(k, q ** D.inversions(k) * D.prod((1 - q) / (1 - q**D.i)))
refutes = ["family.projective"]
