"""Diagram (4.3) need not commute: bits that share one bias inform each other (erratum A1)."""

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
