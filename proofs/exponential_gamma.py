"""Exponential waiting times with a gamma prior on the rate."""

from workbench import Exponential, Family, Gamma, Model, Positive, scalar

x, rate = scalar("x", Positive), scalar("rate", Positive)
a, b = scalar("a", Positive), scalar("b", Positive)

model = Model(Family(x, Exponential(x, rate=rate)), Family(rate, Gamma(rate, a, rate=b)))
