"""Exponential lifetimes under random censoring, completed by data augmentation (Tanner and Wong, 1987)."""

from sympy import exp, gamma

from workbench import Binary, Conditional, Family, Joint, Marginal, Plate, Positive, scalar

N = Plate("N")
n = N.i
time, failed, gap = N.vector("time", Positive), N.vector("failed", Binary), N.vector("gap", Positive)
hazard, dropout, a, b = (scalar(name, Positive) for name in ("hazard", "dropout", "a", "b"))


def gamma_law(v, shape, rate):
    return rate**shape * v ** (shape - 1) * exp(-rate * v) / gamma(shape)


# The earlier of failure and withdrawal is seen; the later comes after a latent gap.
lifetime, withdrawal = time[n] + (1 - failed[n]) * gap[n], time[n] + failed[n] * gap[n]
prior, failures = gamma_law(hazard, a, b), N.sum(failed[n])
seen = hazard**failures * dropout ** (N.size - failures) * exp(-(hazard + dropout) * N.sum(time[n]))
model = Joint(
    Family(hazard, prior),
    Family((time, failed, gap), N.prod(hazard * exp(-hazard * lifetime) * dropout * exp(-dropout * withdrawal))),
    observed=[time, failed],
    claims={
        "censored_likelihood": Marginal([gap], prior * seen),
        "completed": Conditional(hazard, gamma_law(hazard, a + N.size, b + N.sum(lifetime))),
        "completed_counting_seen_failures": Conditional(hazard, gamma_law(hazard, a + failures, b + N.sum(lifetime))),
        "collapsed": Conditional(hazard, gamma_law(hazard, a + failures, b + N.sum(time[n])), without=[gap]),
        "censored_as_failures": Conditional(hazard, gamma_law(hazard, a + N.size, b + N.sum(time[n])), without=[gap]),
    },
)


# --- expected ---
def wait(r):
    rate = hazard * (1 - failed[r]) + dropout * failed[r]
    return rate * exp(-rate * gap[r])


reference = {"hazard": model.claims["completed"], "gap": Conditional(gap, wait)}
expect = {
    "joint.normalized": True,
    "conditional.hazard": True,
    "conditional.gap": True,
    "claim.censored_likelihood": True,
    "claim.completed": True,
    "claim.completed_counting_seen_failures": False,
    "claim.collapsed": True,
    "claim.censored_as_failures": False,
}
