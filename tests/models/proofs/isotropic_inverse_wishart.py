"""An inverse Wishart prior whose scale must stay a multiple of the identity."""

from sympy import exp, pi, sqrt

from workbench import Family, Model, Positive, PositiveDefinite, Real, Subsets, det, dot, scalar, trace

D = Subsets()
i, n = D.i, D.size
y = D.vector("y", Real)
C = D.matrix("C", PositiveDefinite)
d = scalar("d", Positive)
c = scalar("c", Positive)
model = Model(
    Family(y, exp(-dot(y, C**-1 * y) / 2) / sqrt((2 * pi) ** n * det(C))),
    Family(C, det(C) ** (-d / 2 - n) * exp(-c * trace(C**-1) / 2), normalize=True),
)

# --- expected ---
expect = {
    "likelihood.normalized": True,
    "likelihood.projective": True,
    "prior.normalized": True,
    "prior.projective": True,
    "update.conjugate": False,
}
