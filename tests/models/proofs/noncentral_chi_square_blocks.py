"""Noncentral chi-square masses: degrees of freedom and noncentralities add."""

from sympy import S, besseli, exp, sqrt

from workbench import Family, Partitions, Positive

D = Partitions()
i = D.i
x = D.vector("x", Positive)
k = D.vector("k", Positive)
l = D.vector("l", Positive)
model = Family(
    x,
    D.prod(
        exp(-(x[i] + l[i]) / 2) / 2 * (x[i] / l[i]) ** (k[i] / 4 - S.Half) * besseli(k[i] / 2 - 1, sqrt(l[i] * x[i]))
    ),
)

# --- expected ---
expect = {"family.normalized": True, "family.projective": True}
