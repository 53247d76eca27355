"""An intensity that is negative at large jumps, is not additive, and has the wrong update."""

from sympy import Interval, oo

from workbench import Binary, Family, Levy, Model, Partitions, Positive, Sample, Unit, scalar

D = Partitions()
x, a = D.vector("x", Interval(0, oo)), D.vector("a", Positive)
p, z, c = scalar("p", Unit), scalar("z", Binary), scalar("c", Positive)
prior = Levy(x, p, a[D.i] ** 2 * (1 - p) ** c * (1 - 3 * p) / p)
model = Model(Family(z, p**z * (1 - p) ** (1 - z)), prior, {c: c + 2 * Sample().size})
