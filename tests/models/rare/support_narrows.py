"""The posterior vanishes where no prior does."""

from sympy import Interval, exp

from workbench import Family, Model, Positive, scalar

theta, a = scalar("theta", Positive), scalar("a", Positive)
x = scalar("x", Interval(0, theta))

model = Model(Family(x, 1 / theta), Family(theta, a * exp(-a * theta)))
