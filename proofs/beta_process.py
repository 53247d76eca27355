"""The beta process and the Indian buffet.

Each observation has or lacks each of infinitely many features, whose chances are the atoms of a beta process (Thibaux
and Jordan, 2007).
"""

from sympy import Interval, oo

from workbench import Binary, Family, Levy, Model, Partitions, Positive, Unit, scalar

D = Partitions()
B = D.vector("B", Interval(0, oo))
p = scalar("p", Unit)
z = scalar("z", Binary)
a = D.vector("a", Positive)
c = scalar("c", Positive)

model = Model(
    likelihood=Family(z, p**z * (1 - p) ** (1 - z)),
    prior=Levy(B, p, c * a[D.i] * (1 - p) ** (c - 1) / p),
)
