"""Failures of pumps over unequal times.

A gamma-Poisson hierarchy (George, Makov and Smith, 1993).
"""

from workbench import Count, Exponential, Family, Gamma, Joint, Plate, Poisson, Positive, scalar

N = Plate("N")
n = N.i
y, hours, theta = N.vector("y", Count), N.vector("hours", Positive), N.vector("theta", Positive)
alpha, beta, c, d = (scalar(name, Positive) for name in ("alpha", "beta", "c", "d"))

model = Joint(
    Family(alpha, Exponential(alpha, rate=1)),
    Family(beta, Gamma(beta, c, rate=d)),
    Family(theta, N.prod(Gamma(theta[n], alpha, rate=beta))),
    Family(y, N.prod(Poisson(y[n], theta[n] * hours[n]))),
    observed=[y],
)
