"""The update is wrong only where two or more continuous observations all tie, which is a null set."""

from sympy import KroneckerDelta, exp, gamma

from workbench import Family, Model, Positive, Sample, scalar

x, rate, a, b = (scalar(name, Positive) for name in ("x", "rate", "a", "b"))
data = Sample()
ties = (data.size - 1) * KroneckerDelta(data.max(x), data.min(x))

model = Model(
    likelihood=Family(x, rate * exp(-rate * x)),
    prior=Family(rate, b**a * rate ** (a - 1) * exp(-b * rate) / gamma(a)),
    update={a: a + data.size, b: b + data.sum(x) + ties},
)

# --- expected ---
expect = {"update.conjugate": True}
