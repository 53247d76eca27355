"""An urn whose factors each add up to 1, though a probability passes 1."""

from workbench import Binary, Family, Positive, Prefixes, scalar

D = Prefixes()
i = D.i
x, w = D.vector("x", Binary), D.vector("w", Positive)
a, b = scalar("a", Positive), scalar("b", Positive)
p = (a + D.sum(2 * w[i] * (1 - x[i]), stop=i - 1)) / (a + b + D.sum(w[i], stop=i - 1))
model = Family(x, D.prod(p * x[i] + (1 - p) * (1 - x[i])))

# --- expected ---
# With a = b = 1 and w[1] = 3, the second probability is 7/5.
expect = {"family.normalized": False}
