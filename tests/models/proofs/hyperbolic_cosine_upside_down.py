"""The Polya-Gamma transform with the wrong sign in its power."""

from sympy import Interval, cosh, oo, sqrt

from workbench import Laplace, Partitions, Positive

D = Partitions()
i = D.i
omega, s, b = D.vector("omega", Interval(0, oo)), D.vector("s", Interval(0, oo)), D.vector("b", Positive)
model = Laplace(omega, s, D.prod(cosh(sqrt(s[i] / 2)) ** b[i]))

# --- expected ---
# It exceeds 1.
expect = {"family.normalized": False}
