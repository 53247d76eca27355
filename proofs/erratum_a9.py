"""A misprinted update of the Cayley model.

The update (7.16) of Orbanz changes every entry of `gamma` by one number, which is summed over the items (erratum A9).
The right version is `cayley`.
"""

from sympy import Interval, KroneckerDelta, exp

from workbench import Family, Model, Permutations, Positive, Real, Sample, scalar

D = Permutations()
j = D.i
k = D.permutation("k")
theta = D.vector("theta", Real, start=2)
lam = scalar("lam", Positive)
gamma = D.vector("gamma", Interval.open(-lam, 0), start=2)
W = 1 - KroneckerDelta(k[j], j)
Z = 1 + (j - 1) * exp(-theta[j])

data = Sample()
model = Model(
    likelihood=Family(k, D.prod(exp(-theta[j] * W) / Z, start=2)),
    prior=Family(theta, D.prod(exp(gamma[j] * theta[j]) / Z**lam, start=2), normalize=True),
    update={lam: lam + data.size, gamma[j]: gamma[j] - data.sum(D.sum(W, start=2))},
)
refutes = ["update.conjugate"]
