"""A gamma in the convex hull of the statistic need not make the prior (6.7) proper (erratum A10)."""

from sympy import exp

from workbench import Family, Positive, Real, Unit, scalar

theta = scalar("theta", Real)  # the log odds of a Bernoulli observation, whose statistic has the hull [0, 1]
lam = scalar("lam", Positive)
gamma = scalar("gamma", Unit)

model = Family(theta, exp(gamma * theta) / (1 + exp(theta)) ** lam, normalize=True)
refutes = ["family.normalized"]
