"""A gamma variable of shape a times an independent Beta(c, 1) variable."""

from sympy import expint, gamma

from workbench import Family, Positive, scalar

x, a, b, c = (scalar(name, Positive) for name in "xabc")
model = Family(x, c * b**a * x ** (a - 1) * expint(c - a + 1, b * x) / gamma(a))

# --- expected ---
# The density is the mean of the Gamma(a, b/u) density under c u^(c - 1), by the change to 1/u.
expect = {"family.normalized": True}
