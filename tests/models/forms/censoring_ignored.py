"""A beta process whose update counts the censored as if they were at risk."""

from sympy import Interval, oo

from workbench import Binary, Family, Levy, Model, Positive, Sample, Subsets, Unit, scalar

D = Subsets()
i = D.i
hazard, s = D.vector("hazard", Interval(0, oo)), scalar("s", Unit)
died, at_risk = D.vector("died", Binary), D.vector("at_risk", Binary)
a, c = D.vector("a", Positive), D.vector("c", Positive)
dies = at_risk[i] * s
n = Sample().size

model = Model(
    likelihood=Family(died, D.prod(dies ** died[i] * (1 - dies) ** (1 - died[i]))),
    prior=Levy(hazard, s, a[i] * c[i] * (1 - s) ** (c[i] - 1) / s),
    update={c[i]: c[i] + n, a[i]: a[i] * c[i] / (c[i] + n)},
)

# --- expected ---
# An observation that is not at risk thins no atoms.
expect = {"update.conjugate": False}
