"""Dirichlet-multinomial counts.

The counts of a fixed number of draws from a Dirichlet process, with the random measure integrated out.
"""

from sympy import factorial, rf

from workbench import Count, Family, Partitions, Positive, Total, scalar

D = Partitions()
i = D.i
trials = scalar("trials", Count)
x, a = D.vector("x", Total(trials)), D.vector("a", Positive)

model = Family(x, factorial(trials) / rf(D.sum(a[i]), trials) * D.prod(rf(a[i], x[i]) / factorial(x[i])))
