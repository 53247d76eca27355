"""Bernoulli trials with a beta prior."""

from workbench import Bernoulli, Beta, Binary, Family, Model, Positive, Unit, scalar

x, p = scalar("x", Binary), scalar("p", Unit)
a, b = scalar("a", Positive), scalar("b", Positive)

model = Model(Family(x, Bernoulli(x, p)), Family(p, Beta(p, a, b)))
