"""The subordinator with the Laplace exponent sqrt(2 s) tanh(sqrt(2 s))."""

from sympy import Interval, exp, oo, sqrt, tanh

from workbench import Laplace, Partitions, Positive

D = Partitions()
i = D.i
omega, s, b = D.vector("omega", Interval(0, oo)), D.vector("s", Interval(0, oo)), D.vector("b", Positive)
model = Laplace(omega, s, exp(-D.sum(b[i] * sqrt(2 * s[i]) * tanh(sqrt(2 * s[i])))))

# --- expected ---
# The exponent is a series of terms u/(u + c).
expect = {"family.normalized": True}
