"""A difference of exponentials that does not cancel at 0."""

from sympy import exp, log

from workbench import Family, Positive, scalar

x, a, c = (scalar(name, Positive) for name in "xac")
model = Family(x, (2 * exp(-a * x) - exp(-(a + c) * x)) / (x * log(1 + c / a)))

# --- expected ---
# The density is like 1/x at 0.
expect = {"family.normalized": False}
