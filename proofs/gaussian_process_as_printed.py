"""A misprinted update of the Gaussian process.

In Example 3 of Orbanz, the posterior covariance is not divided by the size of the sample. The right version is
`gaussian_process`.
"""

from sympy import det, exp, pi, sqrt

from workbench import Family, Model, PositiveDefinite, Real, Sample, Subsets, dot

D = Subsets()
i = D.i
x = D.vector("x", Real)
theta = D.vector("theta", Real)
m = D.vector("m", Real)
Sigma = D.matrix("Sigma", PositiveDefinite)

likelihood = Family(x, D.prod(exp(-((x[i] - theta[i]) ** 2) / 2) / sqrt(2 * pi)))
prior = Family(theta, exp(-dot(theta - m, Sigma**-1 * (theta - m)) / 2) / sqrt((2 * pi) ** D.size * det(Sigma)))

data = Sample()
gain = Sigma * (Sigma + D.eye / data.size) ** -1
model = Model(likelihood, prior, update={m: m - gain * (m - data.sum(x) / data.size), Sigma: gain})
refutes = ["update.conjugate", "posterior.commutes"]
