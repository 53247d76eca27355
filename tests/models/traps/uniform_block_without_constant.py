"""A block chosen uniformly: a merged block has twice the weight of the others, though each ratio is constant."""

from workbench import Family, OneHot, Partitions

D = Partitions()
x = D.vector("x", OneHot)

model = Family(x, 1, normalize=True)

# --- expected ---
expect = {"family.projective": False}
