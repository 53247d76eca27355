"""The Cayley model with a wrong constant.

The product of moment generating functions after (7.11) of Orbanz is not the constant for counting measure (erratum
A19). The right version is `cayley`.
"""

from sympy import KroneckerDelta, exp

from workbench import Family, Permutations, Real

D = Permutations()
j = D.i
k = D.permutation("k")
theta = D.vector("theta", Real, start=2)
W = 1 - KroneckerDelta(k[j], j)
M = (1 + (j - 1) * exp(-theta[j])) / j  # of W, under the uniform law, at -theta

model = Family(k, D.prod(exp(-theta[j] * W) / M, start=2))
refutes = ["family.normalized", "family.projective"]
