"""A spherical law, which is a function of one sum."""

from sympy import exp, pi

from workbench import Family, Real, Subsets

D = Subsets()
x = D.vector("x", Real)
radius = D.sum(x[D.i] ** 2)

model = Family(x, 2 * radius / D.size * exp(-radius) / pi ** (D.size / 2))
