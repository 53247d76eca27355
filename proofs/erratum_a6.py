"""The Cayley prior outside its range.

Lemma 8(3) of Orbanz admits hyperparameters for which the prior is improper (erratum A6). The right version is
`cayley`.
"""

from sympy import KroneckerDelta, exp, log

from workbench import Family, FinitelyMany, Model, Permutations, Real

D = Permutations()
j = D.i
k = D.permutation("k")
theta = D.vector("theta", Real, start=2)
W = 1 - KroneckerDelta(k[j], j)

model = Model(likelihood=Family(k, D.prod(exp(-theta[j] * W), start=2), normalize=True))
pullback = FinitelyMany(W, lam=1, gamma=3 * log(j - 1))
refutes = ["pullback.concentrates"]
