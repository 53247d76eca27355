"""The variance-gamma random measure."""

from sympy import Abs, Interval, S, besselk, gamma, oo, pi, sqrt

from workbench import Family, Partitions, Real

D = Partitions()
i = D.i
x = D.vector("x", Real)
a = D.vector("a", Interval.open(1, oo))
model = Family(
    x,
    D.prod(
        Abs(x[i]) ** (a[i] - S.Half)
        * besselk(a[i] - S.Half, Abs(x[i]))
        / (sqrt(pi) * gamma(a[i]) * 2 ** (a[i] - S.Half))
    ),
)

# --- expected ---
expect = {"family.normalized": True, "family.projective": True}
