"""A gamma prior on Ewens's concentration is not conjugate."""

from sympy import gamma, rf

from workbench import Family, Gamma, Model, Positive, SetPartitions, scalar

D = SetPartitions()
i = D.i
m = D.blocks("m")

theta, a, b = (scalar(name, Positive) for name in ("theta", "a", "b"))

model = Model(Family(m, D.prod(theta * gamma(m[i])) / rf(theta, D.items)), Family(theta, Gamma(theta, shape=a, rate=b)))
expect = {
    "likelihood.normalized": True,
    "likelihood.projective": True,
    "prior.normalized": True,
    "prior.projective": True,
    "update.conjugate": False,
}
