"""A hurdle model.

Amounts are 0 or exponential (Cragg, 1971).
"""

from sympy import Eq, Piecewise, exp

from workbench import Beta, Family, Gamma, Model, Positive, Unit, WithAtoms, scalar

x = scalar("x", WithAtoms(Positive, 0))
p, rate = scalar("p", Unit), scalar("rate", Positive)
a, b, c, d = (scalar(name, Positive) for name in "abcd")

model = Model(
    likelihood=Family(x, Piecewise((p, Eq(x, 0)), ((1 - p) * rate * exp(-rate * x), True))),
    prior=Family((p, rate), Beta(p, a, b) * Gamma(rate, c, rate=d)),
)
