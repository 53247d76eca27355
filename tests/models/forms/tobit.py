"""A normal variable, censored from below at 0 (Tobin, 1958)."""

from sympy import Piecewise

from workbench import Family, Normal, Phi, Positive, Real, WithAtoms, scalar

x, mu = scalar("x", WithAtoms(Positive, 0)), scalar("mu", Real)

model = Family(x, Piecewise((Normal(x, mu, variance=1), x > 0), (Phi(-mu), True)))

# --- expected ---
# The atom has the normal law's mass below 0.
expect = {"family.normalized": True}
