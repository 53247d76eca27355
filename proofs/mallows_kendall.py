"""The Mallows model of rankings.

Under Kendall's distance, it is projective when the last item is deleted from the ranking.
"""

from workbench import Family, Rankings, Unit, scalar

D = Rankings()
r = D.ranking("r")
q = scalar("q", Unit)

model = Family(r, q ** D.inversions(r) * D.prod((1 - q) / (1 - q**D.i)))
