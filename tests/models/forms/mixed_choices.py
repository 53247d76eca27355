"""At each place, the choice is by worth or, half of the time, by its square."""

from workbench import Family, Positive, Rankings

D = Rankings()
r, w = D.ranking("r"), D.vector("w", Positive)
worth = w[D.item(r)]
by_worth = worth / D.sum(worth, start=D.i)
by_square = worth**2 / D.sum(worth**2, start=D.i)

model = Family(r, D.prod((by_worth + by_square) / 2))

# --- expected ---
# Each choice is a law. A mixture of two of Luce's rules is not one of his, so a third item changes the odds of two.
expect = {"family.normalized": True, "family.projective": False}
