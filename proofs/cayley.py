"""Generalized Cayley model on permutations; its prior is left to be derived (Orbanz, Sec. 7.2)."""

from sympy import KroneckerDelta, exp

from workbench import Family, FinitelyMany, Model, Permutations, Real

D = Permutations()
j = D.i
k = D.permutation("k")
theta = D.vector("theta", Real, start=2)
W = 1 - KroneckerDelta(k[j], j)

model = Model(likelihood=Family(k, D.prod(exp(-theta[j] * W), start=2), normalize=True))
pullback = FinitelyMany(W, lam=1, gamma=-1 / j**2)  # almost every observation moves finitely many items
