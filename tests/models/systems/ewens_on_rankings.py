"""A law by the number of cycles, on permutations that lose items from their ranking."""

from sympy import rf

from workbench import Family, Positive, Rankings, scalar

D = Rankings()
r, theta = D.ranking("r"), scalar("theta", Positive)

model = Family(r, theta ** D.cycles(r) / rf(theta, D.size))
expect = {"family.normalized": True, "family.projective": False}
