"""Morris's sixth family: the hyperbolic secant law, exponentially tilted."""

from sympy import Interval, cos, cosh, exp, pi

from workbench import Family, Real, Subsets

D = Subsets()
i = D.i
x = D.vector("x", Real)
theta = D.vector("theta", Interval.open(-pi / 2, pi / 2))
model = Family(x, D.prod(cos(theta[i]) * exp(theta[i] * x[i]) / (2 * cosh(pi * x[i] / 2))))

# --- expected ---
expect = {"family.normalized": True, "family.projective": True}
