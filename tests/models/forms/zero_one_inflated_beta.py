"""A share with an atom at each end."""

from sympy import Eq, Piecewise

from workbench import Beta, Family, Positive, Unit, WithAtoms, scalar

x = scalar("x", WithAtoms(Unit, 0, 1))
p, q, a, b = scalar("p", Unit), scalar("q", Unit), scalar("a", Positive), scalar("b", Positive)

model = Family(x, Piecewise((p * q, Eq(x, 0)), (p * (1 - q), Eq(x, 1)), ((1 - p) * Beta(x, a, b), True)))

# --- expected ---
# p q + p (1 - q) + (1 - p) = 1.
expect = {"family.normalized": True}
