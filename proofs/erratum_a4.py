"""White noise is not square-summable.

The observations of Example 3 of Orbanz are not square-summable, even where their mean is (erratum A4). The parameter
can be: see `gaussian_sequence`.
"""

from sympy import exp, pi, sqrt

from workbench import Family, Prefixes, Real, SquareSummable

D = Prefixes()
i = D.i
x = D.vector("x", Real)
theta = D.vector("theta", Real)

model = Family(x, D.prod(exp(-((x[i] - theta[i]) ** 2) / 2) / sqrt(2 * pi)))
pullback = SquareSummable(x, theta=1 / i)
refutes = ["pullback.concentrates"]
