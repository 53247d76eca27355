"""Each node is its parent's value plus Gaussian noise."""

from sympy import exp, pi, sqrt

from workbench import Family, Positive, Real, Trees, scalar

D = Trees()
i = D.i
x, variance = D.vector("x", Real), scalar("variance", Positive)
steps = x[1] ** 2 + D.sum((x[i] - x[D.parent]) ** 2, start=2)

model = Family(x, exp(-steps / (2 * variance)) / sqrt(2 * pi * variance) ** D.size)
expect = {"family.normalized": True, "family.projective": True}
