"""Coin tosses under a mixture of two beta priors."""

from sympy import beta

from workbench import Binary, Family, Model, Positive, Subsets, Unit, scalar

D = Subsets()
i = D.i
x = D.vector("x", Binary)
p = scalar("p", Unit)
w = scalar("w", Unit)
a = scalar("a", Positive)
b = scalar("b", Positive)
c = scalar("c", Positive)
d = scalar("d", Positive)
model = Model(
    Family(x, D.prod(p ** x[i] * (1 - p) ** (1 - x[i]))),
    Family(
        p, w * p ** (a - 1) * (1 - p) ** (b - 1) / beta(a, b) + (1 - w) * p ** (c - 1) * (1 - p) ** (d - 1) / beta(c, d)
    ),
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
