"""Plackett-Luce rankings of up to four items: dropping an item leaves the others' law."""

from itertools import permutations

from sympy import Mul

from workbench import Family, Positive, System, scalar

D = System(
    range(1, 5),
    lambda n: permutations(range(n)),
    lambda order, fine, coarse: tuple(k for k in order if k < coarse),
    complete=True,
)
x = D.point("x")
w = [scalar(f"w{k}", Positive) for k in range(4)]


def chance(order, n):
    return Mul(*(w[item] / sum(w[k] for k in order[place:]) for place, item in enumerate(order)))


model = Family(x, D.table(x, chance))
expect = {"family.normalized": True, "family.projective": True, "projectors.compose": True}
