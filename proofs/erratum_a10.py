"""An improper conjugate prior.

The prior (6.7) of Orbanz need not be proper when `gamma` lies in the convex hull of the statistic (erratum A10). A
prior of this kind with the right range is derived in `cayley`.
"""

from sympy import exp

from workbench import Family, Positive, Real, Unit, scalar

theta = scalar("theta", Real)  # the log odds of a Bernoulli observation, whose statistic has the hull [0, 1]
lam = scalar("lam", Positive)
gamma = scalar("gamma", Unit)

model = Family(theta, exp(gamma * theta) / (1 + exp(theta)) ** lam, normalize=True)
refutes = ["family.normalized"]
