"""Poisson weights with means of either sign: they convolve, but are no probabilities."""

from sympy import exp, factorial

from workbench import Count, Family, Partitions, Real

D = Partitions()
i = D.i
x = D.vector("x", Count)
t = D.vector("t", Real)
model = Family(x, D.prod(t[i] ** x[i] * exp(-t[i]) / factorial(x[i])))

# --- expected ---
expect = {"family.normalized": False, "family.projective": True}
