"""Besag's proper conditional autoregression on a path, cut at the end."""

from sympy import Interval, exp

from workbench import Family, Positive, Prefixes, Real, scalar

D = Prefixes()
i = D.i
x = D.vector("x", Real)
r = scalar("r", Interval.open(-1, 1))
tau = scalar("tau", Positive)
model = Family(x, exp(-tau * (D.sum(x[i] ** 2) - r * D.sum(x[i] * x[i - 1], start=2)) / 2), normalize=True)

# --- expected ---
expect = {"family.normalized": True, "family.projective": False}
