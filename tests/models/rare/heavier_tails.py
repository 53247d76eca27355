"""No Cauchy law has the light tails of the posterior."""

from sympy import exp, pi, sqrt

from workbench import Family, Model, Positive, Real, scalar

x, theta, centre = (scalar(name, Real) for name in ("x", "theta", "centre"))
width = scalar("width", Positive)

model = Model(
    Family(x, exp(-((x - theta) ** 2)) / sqrt(pi)), Family(theta, width / (pi * (width**2 + (theta - centre) ** 2)))
)
