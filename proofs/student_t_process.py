"""The Student t process.

Its scale matrix is `K`.
"""

from sympy import det, gamma, pi, sqrt

from workbench import Family, Positive, PositiveDefinite, Real, Subsets, dot, scalar

D = Subsets()
x, m = D.vector("x", Real), D.vector("m", Real)
K, nu = D.matrix("K", PositiveDefinite), scalar("nu", Positive)

constant = gamma((nu + D.size) / 2) / (gamma(nu / 2) * sqrt((nu * pi) ** D.size * det(K)))
model = Family(x, constant * (1 + dot(x - m, K**-1 * (x - m)) / nu) ** (-(nu + D.size) / 2))
