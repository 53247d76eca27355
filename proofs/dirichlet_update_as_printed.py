"""A misprinted update of the Dirichlet process.

In equation (6.10) of Orbanz, the observations' point masses carry a stray factor, the size of the sample. The right
version is `dirichlet_process`.
"""

from sympy import exp, log

from workbench import Family, Model, OneHot, Partitions, Positive, Sample, Simplex, scalar

D = Partitions()
i = D.i
v = D.vector("v", OneHot)
theta = D.vector("theta", Simplex)
G = D.vector("G", Simplex)
c = scalar("c", Positive)

likelihood = Family(v, exp(D.sum(v[i] * log(theta[i]))))
prior = Family(theta, D.prod(theta[i] ** (c * G[i] - 1)), normalize=True)

data = Sample()
n = data.size
model = Model(likelihood, prior, update={c: c + n, G[i]: n / (n + c) * data.sum(v[i]) + c / (n + c) * G[i]})
refutes = ["update.conjugate"]
