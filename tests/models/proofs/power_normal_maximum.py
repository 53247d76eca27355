"""Maxima whose distribution functions are powers of the normal one."""

from sympy import Max, erf, exp, pi, sqrt

from workbench import Family, Partitions, Positive, Real

D = Partitions()
i = D.i
x = D.vector("x", Real, merge=Max)
a = D.vector("a", Positive)
model = Family(x, D.prod(a[i] * exp(-(x[i] ** 2) / 2) / sqrt(2 * pi) * ((1 + erf(x[i] / sqrt(2))) / 2) ** (a[i] - 1)))

# --- expected ---
expect = {"family.normalized": True, "family.projective": True}
