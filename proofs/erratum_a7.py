"""A Cayley permutation that moves infinitely many items.

That `theta` tends to infinity is not enough for the permutation to move only finitely many items (erratum A7). The
right version is `cayley`.
"""

from sympy import KroneckerDelta, exp, log

from workbench import Family, FinitelyMany, Permutations, Real

D = Permutations()
j = D.i
k = D.permutation("k")
theta = D.vector("theta", Real, start=2)
W = 1 - KroneckerDelta(k[j], j)

model = Family(k, D.prod(exp(-theta[j] * W), start=2), normalize=True)
pullback = FinitelyMany(W, theta=2 * log(j - 1))
refutes = ["pullback.concentrates"]
