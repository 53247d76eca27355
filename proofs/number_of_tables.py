"""The number of tables in a Chinese restaurant, with a conjugate prior for the concentration (Antoniak, 1974)."""

from sympy import Range, exp, oo, rf

from workbench import Family, Model, Positive, scalar, stirling1

n = scalar("n", Range(1, oo))
k, theta = scalar("k", Range(1, n + 1)), scalar("theta", Positive)
a, b = scalar("a", Positive), scalar("b", Positive)

model = Model(
    likelihood=Family(k, stirling1(n, k) * theta**k / rf(theta, n)),
    prior=Family(theta, theta ** (a - 1) * exp(-theta) / rf(theta + 1, n - 1) ** b, normalize=True),
)
