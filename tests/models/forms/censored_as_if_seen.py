"""Censored lifetimes, with an update that counts each as a death."""

from sympy import Interval, Piecewise, exp

from workbench import Family, Gamma, Model, Positive, Sample, WithAtoms, scalar

end = scalar("end", Positive)
x = scalar("x", WithAtoms(Interval.open(0, end), end))
rate, a, b = scalar("rate", Positive), scalar("a", Positive), scalar("b", Positive)
data = Sample()

model = Model(
    likelihood=Family(x, Piecewise((rate * exp(-rate * x), x < end), (exp(-rate * end), True))),
    prior=Family(rate, Gamma(rate, a, rate=b)),
    update={a: a + data.size, b: b + data.sum(x)},
)

# --- expected ---
# The update is right at every observation but the atom, where a must not grow.
expect = {"likelihood.normalized": True, "update.conjugate": False}
