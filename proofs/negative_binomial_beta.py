"""Failures before a known number of successes, with a beta prior."""

from workbench import Beta, Count, Family, Model, NegativeBinomial, Positive, Unit, scalar

x, p, r = scalar("x", Count), scalar("p", Unit), scalar("r", Positive)
a, b = scalar("a", Positive), scalar("b", Positive)

model = Model(Family(x, NegativeBinomial(x, r, p)), Family(p, Beta(p, a, b)))
