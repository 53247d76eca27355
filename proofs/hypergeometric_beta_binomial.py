"""Draws without replacement, with a misread update.

Tables give an update for the beta-binomial prior, but it is not the posterior of the marked total. It is that of the
unseen remainder after one draw: see `hypergeometric_remainder`.
"""

from sympy import Range, S, beta, binomial

from workbench import Count, Family, Model, Positive, Sample, scalar

drawn, unseen = scalar("drawn", S.Naturals), scalar("unseen", Count)
population = drawn + unseen
marked = scalar("marked", Range(0, population + 1))
x = scalar("x", Range(0, drawn + 1))
a, b = scalar("a", Positive), scalar("b", Positive)

likelihood = binomial(marked, x) * binomial(population - marked, drawn - x) / binomial(population, drawn)
prior = binomial(population, marked) * beta(a + marked, b + population - marked) / beta(a, b)

data = Sample()
model = Model(Family(x, likelihood), Family(marked, prior), update={a: a + data.sum(x), b: b + data.sum(drawn - x)})
refutes = ["update.conjugate"]
