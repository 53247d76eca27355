"""The Ornstein-Uhlenbeck process.

Its paths are continuous, at every length scale (Orbanz, Example 2).
"""

from sympy import det, exp, pi, sqrt

from workbench import ContinuousPaths, Family, Positive, PositiveDefinite, Real, Subsets, dot, scalar

D = Subsets()
x = D.vector("x", Real)
m = D.vector("m", Real)
Sigma = D.matrix("Sigma", PositiveDefinite)
length = scalar("length", Positive)

model = Family(x, exp(-dot(x - m, Sigma**-1 * (x - m)) / 2) / sqrt((2 * pi) ** D.size * det(Sigma)))
pullback = ContinuousPaths(x, m=0, Sigma=lambda s, t: exp(-abs(s - t) / length))
