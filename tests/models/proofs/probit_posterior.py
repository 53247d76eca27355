"""Independent normal coefficients after one probit observation."""

from sympy import erf, sqrt

from workbench import Family, Normal, Positive, Real, Subsets

D = Subsets()
i = D.i
b, m, c = (D.vector(name, Real) for name in "bmc")
v = D.vector("v", Positive)


def Phi(t):
    return (1 + erf(t / sqrt(2))) / 2


evidence = Phi(D.sum(c[i] * m[i]) / sqrt(1 + D.sum(c[i] ** 2 * v[i])))
model = Family(b, Normal(b, m, variance=v) * Phi(D.sum(c[i] * b[i])) / evidence)

# --- expected ---
# The linear predictor is normal.
expect = {"family.normalized": True}
