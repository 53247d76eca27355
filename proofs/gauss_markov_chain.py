"""A Gauss-Markov chain that is observed with noise.

The posterior is such a chain again. Its update runs backwards, since later data inform earlier states.
"""

from workbench import Family, Model, Normal, Positive, Prefixes, Real, scalar

D = Prefixes()
i = D.i
x, theta, noise = D.vector("x", Real), D.vector("theta", Real, initial=0), scalar("noise", Positive)
drift, slope, v = D.vector("drift", Real), D.vector("slope", Real), D.vector("v", Positive)

model = Model(
    likelihood=Family(x, Normal(x, theta, variance=noise)),
    prior=Family(theta, Normal(theta, drift[i] + slope[i] * theta[i - 1], variance=v)),
)
refutes = ["update.projective"]
