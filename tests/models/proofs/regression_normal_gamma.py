"""Regression through the origin under a normal-gamma prior."""

from sympy import S, exp, pi, sqrt

from workbench import Family, Model, Positive, Real, Subsets, scalar

D = Subsets()
i = D.i
y = D.vector("y", Real)
z = D.vector("z", Real)
u = scalar("u", Real)
m = scalar("m", Real)
w = scalar("w", Positive)
a = scalar("a", Positive)
b = scalar("b", Positive)
k = scalar("k", Positive)
model = Model(
    Family(y, D.prod(sqrt(w / (2 * pi)) * exp(-w * (y[i] - u * z[i]) ** 2 / 2))),
    Family((u, w), w ** (a - S.Half) * exp(-b * w - k * w * (u - m) ** 2 / 2), normalize=True),
)

# --- expected ---
expect = {
    "likelihood.normalized": True,
    "likelihood.projective": True,
    "prior.normalized": True,
    "prior.projective": True,
    "update.conjugate": True,
    "update.projective": False,
}
