"""The exchangeable Student law of a normal-gamma model's observations."""

from sympy import gamma, pi, sqrt

from workbench import Family, Positive, Real, Subsets, scalar

D = Subsets()
i, n = D.i, D.size
x = D.vector("x", Real)
a = scalar("a", Positive)
b = scalar("b", Positive)
k = scalar("k", Positive)
q = D.sum(x[i] ** 2) - D.sum(x[i]) ** 2 / (k + n)
model = Family(
    x, gamma(a + n / 2) / gamma(a) * b**a * sqrt(k / (k + n)) * (2 * pi) ** (-n / 2) * (b + q / 2) ** (-a - n / 2)
)

# --- expected ---
expect = {"family.normalized": True, "family.projective": True}
