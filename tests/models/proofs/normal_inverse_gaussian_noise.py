"""Barndorff-Nielsen's symmetric normal inverse-Gaussian law on blocks; the scales add."""

from sympy import besselk, exp, pi, sqrt

from workbench import Family, Partitions, Positive, Real, scalar

D = Partitions()
i = D.i
x = D.vector("x", Real)
delta = D.vector("delta", Positive)
alpha = scalar("alpha", Positive)
q = sqrt(delta[i] ** 2 + x[i] ** 2)
model = Family(x, D.prod(alpha * delta[i] * exp(alpha * delta[i]) * besselk(1, alpha * q) / (pi * q)))

# --- expected ---
expect = {"family.normalized": True, "family.projective": True}
