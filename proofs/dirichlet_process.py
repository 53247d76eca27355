"""The Dirichlet process.

A random probability measure whose masses on the blocks of any finite partition are Dirichlet. An observation says in
which block one draw from it fell (Orbanz, Sec. 7.1).
"""

from sympy import erf, gamma, sqrt

from workbench import CountablyAdditive, Family, Model, OneHot, Partitions, Positive, Simplex, scalar

D = Partitions()
i = D.i
x = D.vector("x", OneHot)
theta = D.vector("theta", Simplex)
a = D.vector("a", Positive)

model = Model(
    likelihood=Family(x, D.prod(theta[i] ** x[i])),
    prior=Family(theta, gamma(D.sum(a[i])) * D.prod(theta[i] ** (a[i] - 1) / gamma(a[i]))),
)

alpha = scalar("alpha", Positive)
pullback = CountablyAdditive(theta, a=lambda t: alpha * (1 + erf(t / sqrt(2))) / 2)  # a standard normal base
