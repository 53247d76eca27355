"""Binomial counts of an unknown Poisson abundance (Royle, 2004), with one visit."""

from sympy import Range

from workbench import (
    Beta,
    Binomial,
    Conditional,
    Count,
    Family,
    Joint,
    Marginal,
    Plate,
    Poisson,
    Positive,
    Unit,
    scalar,
)

Sites = Plate("Sites")
s = Sites.i
total = Sites.vector("total", Count)
y = Sites.vector("y", Range(0, total[s] + 1))
lam, q = scalar("lam", Positive), scalar("q", Unit)
model = Joint(
    Family(q, 1),
    Family(total, Sites.prod(Poisson(total[s], lam))),
    Family(y, Sites.prod(Binomial(y[s], total[s], q))),
    observed=[y],
    claims={
        "thinned": Marginal([total], Sites.prod(Poisson(y[s], lam * q))),
        "not_thinned": Marginal([total], Sites.prod(Poisson(y[s], lam))),
        "detection": Conditional(q, Beta(q, 1 + Sites.sum(y[s]), 1 + Sites.sum(total[s] - y[s]))),
    },
)

# --- expected ---
expect = {
    "joint.normalized": True,
    "conditional.q": True,
    "claim.thinned": True,
    "claim.detection": True,
    "claim.not_thinned": False,
}
