"""A jump just after an irrational closed end loses no mass."""

from sympy import Interval, Piecewise, sqrt

from workbench import CountablyAdditive, Dirichlet, Family, Partitions, Positive, Simplex

D = Partitions()
theta, a = D.vector("theta", Simplex), D.vector("a", Positive)
model = Family(theta, Dirichlet(theta, a))
pullback = CountablyAdditive(theta, Interval(sqrt(2), 2), a=lambda t: Piecewise((0, t <= sqrt(2)), (t, True)))

# --- expected ---
# Truth: true. Blocks have rational ends, so none separates sqrt(2) from the points just after it. Every block has the
# mass that it has under a=lambda t: t (an atom at sqrt(2), plus Lebesgue measure). The two files state one law,
# and that one is proved.
expect = {"pullback.concentrates": True}
