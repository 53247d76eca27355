"""The generalized Cayley model of permutations.

A permutation is less likely the more swaps separate it from the identity, with a weight for each item. The prior is
left to be derived (Orbanz, Sec. 7.2).
"""

from sympy import KroneckerDelta, exp

from workbench import Family, FinitelyMany, Model, Permutations, Real

D = Permutations()
j = D.i
k = D.permutation("k")
theta = D.vector("theta", Real, start=2)
W = 1 - KroneckerDelta(k[j], j)

model = Model(likelihood=Family(k, D.prod(exp(-theta[j] * W), start=2), normalize=True))
pullback = FinitelyMany(W, lam=1, gamma=-1 / j**2)  # almost every observation moves finitely many items
