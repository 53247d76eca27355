"""A first-order autoregression with unknown coefficient and precision (Chib, 1993)."""

from sympy import exp

from workbench import Conditional, Exchangeable, Expectation, Family, Joint, Normal, Plate, Positive, Real, scalar

T = Plate("T", ordered=True)
t = T.i
y, phi, tau = T.vector("y", Real), scalar("phi", Real), scalar("tau", Positive)


def coefficient(last):
    precision = 1 + tau * T.sum(y[t] ** 2, stop=last)
    return Normal(phi, tau * T.sum(y[t] * y[t + 1], stop=T.size - 1) / precision, variance=1 / precision)


model = Joint(
    Family(phi, Normal(phi, 0, variance=1)),
    Family(tau, exp(-tau)),
    Family(y, Normal(y[1], 0, variance=1) * T.prod(Normal(y[t], phi * y[t - 1], variance=1 / tau), start=2)),
    observed=[y],
    claims={
        "coefficient": Conditional(phi, coefficient(T.size - 1)),
        "coefficient_with_the_last": Conditional(phi, coefficient(T.size)),
        "first": Expectation(y[1] ** 2, 1),
        "any_order": Exchangeable(y),
    },
)

# --- expected ---
expect = {
    "joint.normalized": True,
    "conditional.phi": True,
    "conditional.tau": True,
    "claim.coefficient": True,
    "claim.first": True,
    "claim.coefficient_with_the_last": False,
    "claim.any_order": False,
}
