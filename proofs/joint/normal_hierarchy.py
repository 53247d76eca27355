"""Groups of unequal sizes whose means share a normal law."""

from workbench import Family, Gamma, Joint, Normal, Plate, Positive, Real, scalar

N, J = Plate("N"), Plate("J")
n, j = N.i, J.i
y, group, theta = N.vector("y", Real), N.vector("group", J), J.vector("theta", Real)
mu, within, between = scalar("mu", Real), scalar("within", Positive), scalar("between", Positive)
v, a, b = (scalar(name, Positive) for name in ("v", "a", "b"))

model = Joint(
    Family(mu, Normal(mu, 0, variance=v)),
    Family(within, Gamma(within, a, rate=b)),
    Family(between, Gamma(between, a, rate=b)),
    Family(theta, J.prod(Normal(theta[j], mu, variance=1 / between))),
    Family(y, N.prod(Normal(y[n], theta[group[n]], variance=1 / within))),
    observed=[y],
)
