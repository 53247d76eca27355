"""Ewens's law, with twice the concentration from six items on."""

from sympy import Piecewise, gamma, rf

from workbench import Family, Positive, SetPartitions, scalar

D = SetPartitions()
i = D.i
m = D.blocks("m")

theta = scalar("theta", Positive)
weight = Piecewise((theta, D.items < 6), (2 * theta, True))

model = Family(m, weight**D.size * D.prod(gamma(m[i])) / rf(weight, D.items))
expect = {"family.normalized": True, "family.projective": False}
undecided = ["family.normalized"]
