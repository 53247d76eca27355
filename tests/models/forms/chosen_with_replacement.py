"""Plackett-Luce rankings in which an item that was chosen stays in the total."""

from workbench import Family, Positive, Rankings

D = Rankings()
r, w = D.ranking("r"), D.vector("w", Positive)
worth = w[D.item(r)]

model = Family(r, D.prod(worth / D.sum(w[D.i])))

# --- expected ---
# Two items of equal worth have the mass 1/2.
expect = {"family.normalized": False, "family.projective": False}
