"""The tilted Polya-Gamma process, by its Laplace transform."""

from sympy import Interval, cosh, oo, sqrt

from workbench import Laplace, Partitions, Positive, scalar

D = Partitions()
i = D.i
omega, s, b = D.vector("omega", Interval(0, oo)), D.vector("s", Interval(0, oo)), D.vector("b", Positive)
c = scalar("c", Positive)
model = Laplace(omega, s, D.prod((cosh(c / 2) / cosh(sqrt(c**2 / 4 + s[i] / 2))) ** b[i]))

# --- expected ---
# cosh is an infinite product, so this is a convolution of gamma laws.
expect = {"family.normalized": True, "family.projective": True}
