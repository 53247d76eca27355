"""x(3 - x) exceeds 1 on part of the interval, so one observation there takes a small rate below 0."""

from sympy import log

from workbench import Family, Gamma, Model, Positive, Sample, Unit, scalar

x, (power, a, b), data = scalar("x", Unit), (scalar(name, Positive) for name in ("power", "a", "b")), Sample()

model = Model(
    Family(x, power * (3 - 2 * x) * (x * (3 - x)) ** (power - 1)),
    Family(power, Gamma(power, a, rate=b)),
    {a: a + data.size, b: b - data.sum(log(x * (3 - x)))},
)

# --- expected ---
expect = {"likelihood.normalized": False, "update.conjugate": False}
