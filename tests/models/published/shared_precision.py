"""Log-normal and half-normal observations that share one precision."""

from sympy import Interval, exp, log, oo

from workbench import Conditional, Family, Gamma, Joint, LogNormal, Normal, Plate, Positive, Real, scalar

N = Plate("N")
n = N.i
mu, tau = scalar("mu", Real), scalar("tau", Positive)
u = N.vector("u", Interval.open(-oo, 0))
g = N.vector("g", Positive)
model = Joint(
    Family(mu, Normal(mu, 0, variance=1)),
    Family(tau, exp(-tau)),
    Family(g, N.prod(LogNormal(g[n], mu, variance=1 / tau))),
    Family(u, N.prod(2 * Normal(u[n], 0, variance=1 / tau))),
    observed=[g],
    claims={
        "location": Conditional(
            mu, Normal(mu, tau * N.sum(log(g[n])) / (1 + N.size * tau), variance=1 / (1 + N.size * tau))
        ),
        "precision": Conditional(
            tau, Gamma(tau, 1 + N.size / 2, rate=1 + N.sum((log(g[n]) - mu) ** 2) / 2), without=[u]
        ),
        "precision_counting_both": Conditional(
            tau, Gamma(tau, 1 + N.size, rate=1 + N.sum((log(g[n]) - mu) ** 2) / 2), without=[u]
        ),
    },
)

# --- expected ---
expect = {
    "joint.normalized": True,
    "conditional.u": True,
    "conditional.mu": True,
    "conditional.tau": True,
    "claim.location": True,
    "claim.precision": True,
    "claim.precision_counting_both": False,
}
