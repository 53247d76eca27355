"""A beta process whose jump is the chance of lacking a feature."""

from sympy import Interval, oo

from workbench import Binary, Family, Levy, Model, Partitions, Positive, Unit, scalar

D = Partitions()
B, a = D.vector("B", Interval(0, oo)), D.vector("a", Positive)
p, z, c = scalar("p", Unit), scalar("z", Binary), scalar("c", Positive)

model = Model(Family(z, (1 - p) ** z * p ** (1 - z)), Levy(B, p, a[D.i] * (1 - p) ** (c - 1) / p))

# --- expected ---
# The infinitely many small jumps are nearly sure to be counted: (1 - p)**c / p is not integrable at 0.
expect = {"update.conjugate": False}
