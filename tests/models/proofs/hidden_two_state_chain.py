"""A Markov chain on two states with log-linear transitions, seen with noise."""

from sympy import exp

from workbench import Binary, Family, Model, Normal, Prefixes, Real

D = Prefixes()
i = D.i
z, y = D.vector("z", Binary, initial=0), D.vector("y", Real)
a, b = D.vector("a", Real), D.vector("b", Real)
odds = a[i] + b[i] * z[i - 1]
likelihood = Family(y, Normal(y, z[i], variance=1))
model = Model(likelihood, Family(z, D.prod(exp(odds * z[i]) / (1 + exp(odds)))))

# --- expected ---
# The backward recursion of Baum and Welch.
expect = {"update.conjugate": True, "update.projective": False}
