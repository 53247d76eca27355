"""Counts with a known total, and a Dirichlet prior."""

from workbench import Count, Dirichlet, Family, Model, Multinomial, Partitions, Positive, Simplex, Total, scalar

D = Partitions()
trials = scalar("trials", Count)
x, p, a = D.vector("x", Total(trials)), D.vector("p", Simplex), D.vector("a", Positive)

model = Model(Family(x, Multinomial(x, trials, p)), Family(p, Dirichlet(p, a)))
