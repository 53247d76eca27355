"""Exponential lifetimes, censored at a known time."""

from sympy import Interval, Piecewise, exp

from workbench import Family, Gamma, Model, Positive, WithAtoms, scalar

end = scalar("end", Positive)
x = scalar("x", WithAtoms(Interval.open(0, end), end))
rate, a, b = scalar("rate", Positive), scalar("a", Positive), scalar("b", Positive)

model = Model(
    likelihood=Family(x, Piecewise((rate * exp(-rate * x), x < end), (exp(-rate * x), True))),
    prior=Family(rate, Gamma(rate, a, rate=b)),
)
