"""Rankings by a product of pairwise preferences: dropping an item changes the others' law."""

from itertools import combinations, permutations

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


def weight(order, n):
    return Mul(*(w[better] / (w[better] + w[worse]) for better, worse in combinations(order, 2)))


model = Family(x, D.table(x, weight), normalize=True)
expect = {"family.normalized": True, "projectors.compose": True, "family.projective": False}
