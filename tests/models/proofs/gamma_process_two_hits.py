"""The jump of a gamma process at which two failures fall."""

from sympy import exp, log

from workbench import Family, Positive, scalar

x, b = scalar("x", Positive), scalar("b", Positive)
model = Family(x, (1 - exp(-x)) ** 2 * exp(-b * x) / (x * log((b + 1) ** 2 / (b * (b + 2)))))

# --- expected ---
# Two of Frullani's integrals.
expect = {"family.normalized": True}
