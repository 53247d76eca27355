"""A Gaussian sequence whose variance is the mean of the earlier squares, stated by its predictive rule."""

from sympy import exp, pi, sqrt

from workbench import Family, Positive, Prefixes, Real, scalar

D = Prefixes()
i = D.i
x, w = D.vector("x", Real), scalar("w", Positive)
variance = (w + D.sum(x[i] ** 2, stop=i - 1)) / i
model = Family(x, D.prod(exp(-(x[i] ** 2) / (2 * variance)) / sqrt(2 * pi * variance)))

# --- expected ---
# Each factor is a normal density.
expect = {"family.normalized": True, "family.projective": True}
