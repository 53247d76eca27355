"""A merge that is a sum only where c is 3/4, and elsewhere depends on the order."""

from workbench import Family, Normal, Partitions, Positive, Real, scalar

D = Partitions()
x, c = D.vector("x", Real), scalar("c", Positive)
v = D.vector("v", Positive, merge=lambda u, w: u + w + (4 * c - 3) ** 2 * u)
model = Family(x, Normal(x, 0, variance=v))
