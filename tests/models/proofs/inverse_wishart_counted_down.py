"""The inverse Wishart, with its multivariate gamma function written as a product."""

from sympy import exp, gamma, pi

from workbench import Family, Positive, PositiveDefinite, Prefixes, det, scalar, trace

D = Prefixes()
i, n = D.i, D.size
W = D.matrix("W", PositiveDefinite)
V = D.matrix("V", PositiveDefinite)
d = scalar("d", Positive)
nu = d + n - 1
model = Family(
    W,
    det(V) ** (nu / 2)
    * det(W) ** (-(nu + n + 1) / 2)
    * exp(-trace(V * W**-1) / 2)
    / (2 ** (nu * n / 2) * pi ** (n * (n - 1) / 4) * D.prod(gamma((nu + 1 - i) / 2))),
)

# --- expected ---
expect = {"family.normalized": True, "family.projective": True}
