"""The heads in two tosses.

The beta prior is conjugate to their number. It is not to coarser data: see `erratum_a5`.
"""

from sympy import Range, beta, binomial

from workbench import Family, Model, Positive, Unit, scalar

x = scalar("x", Range(3))
theta = scalar("theta", Unit)
a, b = scalar("a", Positive), scalar("b", Positive)

model = Model(
    likelihood=Family(x, binomial(2, x) * theta**x * (1 - theta) ** (2 - x)),
    prior=Family(theta, theta ** (a - 1) * (1 - theta) ** (b - 1) / beta(a, b)),
)
