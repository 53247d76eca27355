"""The drawn parameter is one-hot, and the claimed update learns nothing."""

from sympy import exp, pi, sqrt

from workbench import Family, Model, OneHot, Positive, Real, Subsets

D = Subsets()
i = D.i
x = D.vector("x", Real)
z = D.vector("z", OneHot)
w = D.vector("w", Positive)

model = Model(
    likelihood=Family(x, D.prod(exp(-((x[i] - z[i]) ** 2) / 2) / sqrt(2 * pi))),
    prior=Family(z, D.prod(w[i] ** z[i]) / D.sum(w[i])),
    update={w[i]: w[i]},
)

# --- expected ---
expect = {"update.conjugate": False}
