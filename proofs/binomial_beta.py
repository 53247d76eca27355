"""Successes in a known number of trials, with a beta prior."""

from sympy import Range

from workbench import Beta, Binomial, Count, Family, Model, Positive, Unit, scalar

trials = scalar("trials", Count)
x, p = scalar("x", Range(0, trials + 1)), scalar("p", Unit)
a, b = scalar("a", Positive), scalar("b", Positive)

model = Model(Family(x, Binomial(x, trials, p)), Family(p, Beta(p, a, b)))
