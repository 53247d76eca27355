"""Beta observations of unknown shapes, with a prior that has no closed constant.

The prior counts k observations, with the sums s of log(x) and t of log(1 - x).
It is proper for exp(s/k) + exp(t/k) < 1.
"""

from sympy import Interval, beta, exp, log, oo

from workbench import Beta, Family, Model, Positive, Unit, scalar

x, a, b = scalar("x", Unit), scalar("a", Positive), scalar("b", Positive)
k, s = scalar("k", Positive), scalar("s", Interval.open(-oo, 0))
t = scalar("t", Interval.open(-oo, k * log(1 - exp(s / k))))

prior = Family((a, b), exp(s * a + t * b) / beta(a, b) ** k, normalize=True)
model = Model(Family(x, Beta(x, a, b)), prior)
