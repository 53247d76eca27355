"""The white noise of Example 3 is not square-summable, even where its mean is (erratum A4)."""

from sympy import exp, pi, sqrt

from workbench import Family, Prefixes, Real, SquareSummable

D = Prefixes()
i = D.i
x = D.vector("x", Real)
theta = D.vector("theta", Real)

model = Family(x, D.prod(exp(-((x[i] - theta[i]) ** 2) / 2) / sqrt(2 * pi)))
pullback = SquareSummable(x, theta=1 / i)
refutes = ["pullback.concentrates"]
