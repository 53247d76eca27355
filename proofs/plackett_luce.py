"""Plackett-Luce rankings (Luce, 1959; Plackett, 1975)."""

from workbench import Family, Positive, Rankings

D = Rankings()
r, w = D.ranking("r"), D.vector("w", Positive)
worth = w[D.item(r)]

model = Family(r, D.prod(worth / D.sum(worth, start=D.i)))
