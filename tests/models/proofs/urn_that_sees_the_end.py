"""An urn whose probabilities use the weights of later draws."""

from workbench import Binary, Family, Positive, Prefixes, scalar

D = Prefixes()
i = D.i
x, w = D.vector("x", Binary), D.vector("w", Positive)
a, b = scalar("a", Positive), scalar("b", Positive)
p = (a + D.sum(w[i] * (1 - x[i]), stop=i - 1)) / (a + b + D.sum(w[i]))
model = Family(x, D.prod(p * x[i] + (1 - p) * (1 - x[i])))

# --- expected ---
# The first probability is a/(a + b + sum(w)), which changes with the size.
expect = {"family.projective": False}
