"""Poisson counts with a gamma prior on their one rate."""

from workbench import Count, Family, Gamma, Model, Poisson, Positive, scalar

x, rate = scalar("x", Count), scalar("rate", Positive)
a, b = scalar("a", Positive), scalar("b", Positive)

model = Model(Family(x, Poisson(x, rate)), Family(rate, Gamma(rate, a, rate=b)))
