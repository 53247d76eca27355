"""Exponential lifetimes, each recorded up to its own known end of follow-up."""

from sympy import Interval, Piecewise, exp, gamma
from sympy import KroneckerDelta as delta

from workbench import Conditional, Expectation, Family, Gamma, Joint, Marginal, Plate, Positive, WithAtoms, scalar

N = Plate("N")
n = N.i
end = N.vector("end", Positive)
x = N.vector("x", WithAtoms(Interval.open(0, end[n]), end[n]))
rate, a, b = (scalar(name, Positive) for name in ("rate", "a", "b"))
censored, exposure = N.sum(delta(x[n], end[n])), b + N.sum(x[n])
shape = a + N.size - censored

model = Joint(
    Family(rate, Gamma(rate, a, rate=b)),
    Family(x, N.prod(Piecewise((rate * exp(-rate * x[n]), x[n] < end[n]), (exp(-rate * x[n]), True)))),
    observed=[x],
    claims={
        "rate": Conditional(rate, Gamma(rate, shape, rate=exposure)),
        "all_as_failures": Conditional(rate, Gamma(rate, a + N.size, rate=exposure)),
        "evidence": Marginal([rate], b**a * gamma(shape) / (gamma(a) * exposure**shape)),
        "censored": Expectation(censored, N.sum((b / (b + end[n])) ** a)),
        "censored_at_the_mean_rate": Expectation(censored, N.sum(exp(-a * end[n] / b))),
    },
)

# --- expected ---
expect = {
    "joint.normalized": True,
    "conditional.rate": True,
    "claim.rate": True,
    "claim.all_as_failures": False,
    "claim.evidence": True,
    "claim.censored": True,
    "claim.censored_at_the_mean_rate": False,
}
