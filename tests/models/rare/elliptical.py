"""An elliptical law, which is spherical after a linear change of variables."""

from sympy import exp, pi, sqrt

from workbench import Family, PositiveDefinite, Real, Subsets, det, dot

D = Subsets()
x, Sigma = D.vector("x", Real), D.matrix("Sigma", PositiveDefinite)
form = dot(x, Sigma**-1 * x)

model = Family(x, 2 * form / D.size * exp(-form) / sqrt(pi**D.size * det(Sigma)))
