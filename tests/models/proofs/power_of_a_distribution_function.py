"""Topp and Leone's law: the distribution function x(2 - x) to an unknown power, for each coordinate."""

from workbench import Family, Gamma, Model, Positive, Subsets, Unit

D = Subsets()
i = D.i
x, power, a, b = D.vector("x", Unit), D.vector("power", Positive), D.vector("a", Positive), D.vector("b", Positive)

model = Model(
    Family(x, D.prod(2 * power[i] * (1 - x[i]) * (x[i] * (2 - x[i])) ** (power[i] - 1))),
    Family(power, D.prod(Gamma(power[i], a[i], rate=b[i]))),
)

# --- expected ---
expect = {"likelihood.normalized": True, "update.conjugate": True, "update.projective": True}
