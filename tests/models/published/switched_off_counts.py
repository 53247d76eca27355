"""Zero-inflated Poisson counts (Lambert, 1992), with the two cases of a switch written as a sum."""

from sympy import KroneckerDelta as delta

from workbench import (
    Beta,
    Binary,
    Conditional,
    Count,
    Expectation,
    Family,
    Gamma,
    Joint,
    Plate,
    Poisson,
    Positive,
    Unit,
    scalar,
)

N = Plate("N")
n = N.i
y, off = N.vector("y", Count), N.vector("off", Binary)
w, rate, a, b = scalar("w", Unit), scalar("rate", Positive), scalar("a", Positive), scalar("b", Positive)

model = Joint(
    Family(w, Beta(w, a, b)),
    Family(rate, Gamma(rate, 2, rate=1)),
    Family(off, N.prod(w ** off[n] * (1 - w) ** (1 - off[n]))),
    Family(y, N.prod(off[n] * delta(y[n], 0) + (1 - off[n]) * Poisson(y[n], rate))),
    observed=[y],
    claims={
        "rate": Conditional(rate, Gamma(rate, 2 + N.sum((1 - off[n]) * y[n]), rate=1 + N.sum(1 - off[n]))),
        "rate_over_all": Conditional(rate, Gamma(rate, 2 + N.sum(y[n]), rate=1 + N.size)),
        "mean": Expectation(N.sum(y[n]), 2 * N.size * b / (a + b)),
        "mean_without_the_zeros": Expectation(N.sum(y[n]), 2 * N.size),
    },
)

# --- expected ---
expect = {
    "joint.normalized": True,
    "conditional.rate": True,
    "claim.rate": True,
    "claim.rate_over_all": False,
    "claim.mean": True,
    "claim.mean_without_the_zeros": False,
}
