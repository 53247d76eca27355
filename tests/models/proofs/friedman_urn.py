"""Friedman's urn with a weight for each draw: a draw adds balls of the other colour."""

from workbench import Binary, Family, Positive, Prefixes, scalar

D = Prefixes()
i = D.i
x, w = D.vector("x", Binary), D.vector("w", Positive)
a, b = scalar("a", Positive), scalar("b", Positive)
p = (a + D.sum(w[i] * (1 - x[i]), stop=i - 1)) / (a + b + D.sum(w[i], stop=i - 1))
model = Family(x, D.prod(p * x[i] + (1 - p) * (1 - x[i])))

# --- expected ---
# A product of predictive probabilities.
expect = {"family.normalized": True, "family.projective": True}
