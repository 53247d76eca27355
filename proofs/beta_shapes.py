"""Beta observations of unknown shapes.

The prior has no closed constant. It counts `k` imagined observations: `s` is the sum of their logarithms, and `t`
that of their complements' logarithms. It is proper if the two geometric means add up to less than 1.
"""

from sympy import Interval, beta, exp, log, oo

from workbench import Beta, Family, Model, Positive, Unit, scalar

x, a, b = scalar("x", Unit), scalar("a", Positive), scalar("b", Positive)
k, s = scalar("k", Positive), scalar("s", Interval.open(-oo, 0))
t = scalar("t", Interval.open(-oo, k * log(1 - exp(s / k))))

prior = Family((a, b), exp(s * a + t * b) / beta(a, b) ** k, normalize=True)
model = Model(Family(x, Beta(x, a, b)), prior)
