"""The Cayley prior with one coordinate too many.

With the first item's coordinate included, the prior (7.13) of Orbanz has infinite mass (erratum A8). The right
version is `cayley`.
"""

from sympy import Interval, exp

from workbench import Family, Positive, Prefixes, Real, scalar

D = Prefixes()
j = D.i
theta = D.vector("theta", Real)
lam = scalar("lam", Positive)
gamma = D.vector("gamma", Interval.open(-lam, 0))

model = Family(theta, D.prod(exp(gamma[j] * theta[j]) / (1 + (j - 1) * exp(-theta[j])) ** lam), normalize=True)
refutes = ["family.normalized"]
