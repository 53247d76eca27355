"""A sum of two kernels whose tail exponent may have either sign."""

from workbench import Family, Positive, Real, Subsets, scalar

D = Subsets()
i = D.i
x = D.vector("x", Positive)
a = scalar("a", Real)
model = Family(x, D.prod((1 + 2 * x[i]) * (1 + x[i] + x[i] ** 2) ** (-a - 1)), normalize=True)

# --- expected ---
expect = {"family.normalized": False}
