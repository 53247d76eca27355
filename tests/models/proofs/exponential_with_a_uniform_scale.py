"""An exponential variable times an independent uniform one, whose density is the exponential integral E1."""

from sympy import expint

from workbench import Family, Positive, scalar

x, b = scalar("x", Positive), scalar("b", Positive)
model = Family(x, b * expint(1, b * x))

# --- expected ---
# Given the uniform u, the density is (b/u) exp(-b x/u). Its mean over u is b E1(b x), by the change to 1/u.
expect = {"family.normalized": True}
