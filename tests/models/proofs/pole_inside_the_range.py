"""A rational function with a double pole inside its range."""

from workbench import Family, Subsets, Unit

D = Subsets()
i = D.i
x = D.vector("x", Unit)
model = Family(x, D.prod(1 / (3 * x[i] - 1) ** 2), normalize=True)

# --- expected ---
expect = {"family.normalized": False}
