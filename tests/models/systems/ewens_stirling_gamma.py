"""Ewens's concentration under a conjugate prior, which depends on the number of items."""

from sympy import exp, gamma, rf

from workbench import Family, Model, Positive, SetPartitions, scalar

D = SetPartitions()
i = D.i
m = D.blocks("m")

theta, a, b, c = (scalar(name, Positive) for name in ("theta", "a", "b", "c"))

model = Model(
    Family(m, D.prod(theta * gamma(m[i])), normalize=True),
    Family(theta, theta ** (a - 1) * exp(-c * theta) / rf(theta + 1, D.items - 1) ** b, normalize=True),
)
expect = {
    "likelihood.normalized": True,
    "likelihood.projective": True,
    "prior.normalized": True,
    "prior.projective": False,
    "update.conjugate": True,
    "update.projective": False,
}
