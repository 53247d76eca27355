"""The position of the first success, as a vector with at most one 1."""

from sympy import Range

from workbench import Family, Prefixes, Unit

D = Prefixes()
i = D.i
h = D.vector("h", Unit)
z = D.vector("z", lambda z: Range(0, 2 - D.sum(z[i], stop=i - 1)))
model = Family(z, D.prod(h[i] ** z[i] * (1 - h[i]) ** (1 - z[i] - D.sum(z[i], stop=i - 1))))

# --- expected ---
# The sum telescopes.
expect = {"family.normalized": True, "family.projective": True}
