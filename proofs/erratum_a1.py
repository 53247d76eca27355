"""Bits that share one bias.

The bits inform each other, so deleting one changes the posterior. Diagram (4.3) of Orbanz therefore need not commute
(erratum A1). With a parameter for each coordinate it does: see `gaussian_sequence`.
"""

from workbench import Binary, Family, Model, Positive, Sample, Subsets, scalar

D = Subsets()
i = D.i
x = D.vector("x", Binary)
high = scalar("high", Binary)
odds = scalar("odds", Positive)
theta = (1 + high) / 3

data = Sample()
model = Model(
    likelihood=Family(x, D.prod(theta ** x[i] * (1 - theta) ** (1 - x[i]))),
    prior=Family(high, odds**high / (1 + odds)),
    update={odds: odds * 2 ** data.sum(D.sum(2 * x[i] - 1))},
)
refutes = ["update.projective", "statistic.projective", "posterior.commutes"]
