"""Where x[i] is 1, y[i] has no value. The support is empty, though it is not at x = 0."""

from sympy import Range

from workbench import Family, OneHot, Subsets

D = Subsets()
x = D.vector("x", OneHot)
y = D.vector("y", Range(0, 1 - x[D.i]))

model = Family((x, y), D.size, normalize=True)

# --- expected ---
expect = {"family.normalized": False}
