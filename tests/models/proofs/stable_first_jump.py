"""A jump of a stable process, given that it is hit."""

from sympy import exp, gamma

from workbench import Family, Positive, Unit, scalar

x, b, s = scalar("x", Positive), scalar("b", Positive), scalar("s", Unit)
model = Family(x, s * x ** (-1 - s) * (1 - exp(-b * x)) / (gamma(1 - s) * b**s))

# --- expected ---
# The Laplace exponent of the stable law is b**s.
expect = {"family.normalized": True}
