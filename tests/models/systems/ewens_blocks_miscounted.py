"""The update of Ewens's concentration counts every block, where the first says nothing."""

from sympy import exp, gamma, rf

from workbench import Family, Model, Positive, Sample, SetPartitions, scalar

D = SetPartitions()
i = D.i
m = D.blocks("m")

theta, a, b, c = (scalar(name, Positive) for name in ("theta", "a", "b", "c"))
data = Sample()

model = Model(
    Family(m, theta**D.size * D.prod(gamma(m[i])) / rf(theta, D.items)),
    Family(theta, theta ** (a - 1) * exp(-c * theta) / rf(theta + 1, D.items - 1) ** b, normalize=True),
    {a: a + data.sum(D.size), b: b + data.size},
)
expect = {"likelihood.normalized": True, "update.conjugate": False}
