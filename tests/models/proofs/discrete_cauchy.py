"""The Cauchy law on the whole numbers."""

from sympy import S, pi, tanh

from workbench import Family, Positive, scalar

k, a = scalar("k", S.Integers), scalar("a", Positive)
model = Family(k, a * tanh(pi * a) / (pi * (k**2 + a**2)))

# --- expected ---
# The series of the hyperbolic cotangent.
expect = {"family.normalized": True}
