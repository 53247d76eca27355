"""A Laplace prior about a free centre, whose tails are heavier than the posterior's."""

from sympy import exp, pi, sqrt

from workbench import Family, Model, Positive, Real, scalar

x, theta, centre = (scalar(name, Real) for name in ("x", "theta", "centre"))
rate = scalar("rate", Positive)

model = Model(
    Family(x, exp(-((x - theta) ** 2)) / sqrt(pi)), Family(theta, rate * exp(-rate * abs(theta - centre)) / 2)
)
