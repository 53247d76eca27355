"""A Gaussian process under white noise.

A random function with any prior covariance is observed with independent noise of variance 1 (Orbanz, Example 3).
"""

from sympy import det, exp, pi, sqrt

from workbench import Diagram, Family, Model, PositiveDefinite, Real, Subsets, dot

D = Subsets()
i = D.i
x = D.vector("x", Real)
theta = D.vector("theta", Real)
m = D.vector("m", Real)
Sigma = D.matrix("Sigma", PositiveDefinite)

likelihood = Family(x, D.prod(exp(-((x[i] - theta[i]) ** 2) / 2) / sqrt(2 * pi)))
prior = Family(theta, exp(-dot(theta - m, Sigma**-1 * (theta - m)) / 2) / sqrt((2 * pi) ** D.size * det(Sigma)))
model = Model(likelihood, prior)
diagrams = [Diagram.censoring()]
refutes = ["update.projective", "posterior.commutes"]
