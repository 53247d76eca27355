"""Failures before the first success, with a beta prior."""

from workbench import Beta, Count, Family, Geometric, Model, Positive, Unit, scalar

x, p = scalar("x", Count), scalar("p", Unit)
a, b = scalar("a", Positive), scalar("b", Positive)

model = Model(Family(x, Geometric(x, p)), Family(p, Beta(p, a, b)))
