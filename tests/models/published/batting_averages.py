"""Binomial rates with a beta prior, and known numbers of trials (Efron and Morris, 1975)."""

from sympy import Range, beta, binomial, digamma, log

from workbench import (
    Beta,
    Binomial,
    Conditional,
    Count,
    Expectation,
    Family,
    Joint,
    Marginal,
    Plate,
    Positive,
    Unit,
    scalar,
)

J = Plate("J")
j = J.i
m = J.vector("m", Count)
y = J.vector("y", Range(0, m[j] + 1))
q = J.vector("q", Unit)
a, b = scalar("a", Positive), scalar("b", Positive)
model = Joint(
    Family(q, J.prod(Beta(q[j], a, b))),
    Family(y, J.prod(Binomial(y[j], m[j], q[j]))),
    observed=[y],
    claims={
        "evidence": Marginal([q], J.prod(binomial(m[j], y[j]) * beta(a + y[j], b + m[j] - y[j]) / beta(a, b))),
        "rate": Conditional(q, lambda r: Beta(q[r], a + y[r], b + m[r] - y[r])),
        "rate_by_trials": Conditional(q, lambda r: Beta(q[r], a + y[r], b + m[r])),
        "hits": Expectation(J.sum(y[j]), J.sum(m[j]) * a / (a + b)),
        "log_rate": Expectation(J.sum(log(q[j])), J.size * (digamma(a) - digamma(a + b))),
    },
)

# --- expected ---
expect = {
    "joint.normalized": True,
    "conditional.q": True,
    "claim.evidence": True,
    "claim.rate": True,
    "claim.hits": True,
    "claim.log_rate": True,
    "claim.rate_by_trials": False,
}
