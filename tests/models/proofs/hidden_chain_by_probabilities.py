"""A Markov chain on two states, by its transition probabilities, seen through Poisson counts."""

from workbench import Binary, Count, Family, Model, Poisson, Prefixes, Unit

D = Prefixes()
i = D.i
z, y = D.vector("z", Binary, initial=0), D.vector("y", Count)
a, b = D.vector("a", Unit), D.vector("b", Unit)
p = a[i] * (1 - z[i - 1]) + b[i] * z[i - 1]
model = Model(Family(y, Poisson(y, 1 + z[i])), Family(z, D.prod(p ** z[i] * (1 - p) ** (1 - z[i]))))

# --- expected ---
# The backward recursion of Baum and Welch.
expect = {"update.conjugate": True}
