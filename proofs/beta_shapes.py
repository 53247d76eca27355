"""Beta observations of unknown shapes, with a prior that has no closed constant.

The update is proved for all hyperparameters. The prior is proper for exp(s/k) + exp(t/k) < 1, so not for all of them.
"""

from sympy import beta, exp

from workbench import Beta, Family, Model, Positive, Real, Unit, scalar

x, a, b = scalar("x", Unit), scalar("a", Positive), scalar("b", Positive)
k, s, t = scalar("k", Positive), scalar("s", Real), scalar("t", Real)

prior = Family((a, b), exp(s * a + t * b) / beta(a, b) ** k, normalize=True)
model = Model(Family(x, Beta(x, a, b)), prior)
refutes = ["prior.normalized"]
