"""A conjugate model with a marginal that is not.

The finer index counts the heads in two tosses, and the coarser one says whether there was any. This speaks against
the converse in Theorem 3(2) of Orbanz (erratum A5). The finer index alone is `erratum_a5_top`.
"""

from sympy import beta, binomial

from workbench import Family, Model, Positive, System, Unit, scalar

D = System(
    indices=["any", "count"],
    space=lambda index: range(2 if index == "any" else 3),
    projector=lambda heads, fine, coarse: min(heads, 1),
    complete=True,
)
x = D.point("x")
theta = scalar("theta", Unit)
a, b = scalar("a", Positive), scalar("b", Positive)


def chance(heads, index):
    if index == "any" and heads:
        return 1 - (1 - theta) ** 2
    return binomial(2, heads) * theta**heads * (1 - theta) ** (2 - heads)


model = Model(
    likelihood=Family(x, D.table(x, chance)),
    prior=Family(theta, theta ** (a - 1) * (1 - theta) ** (b - 1) / beta(a, b)),
)
refutes = ["update.conjugate"]
