"""A base whose distribution function jumps just after 1/2."""

from sympy import Interval, Piecewise

from workbench import CountablyAdditive, Dirichlet, Family, Partitions, Positive, Simplex

D = Partitions()
theta, a = D.vector("theta", Simplex), D.vector("a", Positive)
model = Family(theta, Dirichlet(theta, a))
pullback = CountablyAdditive(theta, Interval(0, 1), a=lambda t: Piecewise((t, 2 * t <= 1), (t + 1, True)))
