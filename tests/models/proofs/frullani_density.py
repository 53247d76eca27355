"""A mixture of exponential laws whose rate has a logarithm that is uniform."""

from sympy import exp, log

from workbench import Family, Positive, scalar

x, a, c = (scalar(name, Positive) for name in "xac")
model = Family(x, (exp(-a * x) - exp(-(a + c) * x)) / (x * log(1 + c / a)))

# --- expected ---
# Frullani's integral.
expect = {"family.normalized": True}
