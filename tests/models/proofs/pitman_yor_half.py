"""The Pitman-Yor process of discount 1/2 on finite partitions."""

from sympy import Interval, Rational, gamma, oo, pi

from workbench import Family, Partitions, Simplex, scalar

D = Partitions()
i, n = D.i, D.size
p = D.vector("p", Simplex)
a = D.vector("a", Simplex)
t = scalar("t", Interval.open(-Rational(1, 2), oo))
model = Family(
    p,
    gamma(t + n / 2)
    / (gamma(t + Rational(1, 2)) * pi ** ((n - 1) / 2))
    * D.prod(a[i] * p[i] ** Rational(-3, 2))
    * D.sum(a[i] ** 2 / p[i]) ** (-t - n / 2),
)

# --- expected ---
expect = {"family.normalized": True, "family.projective": True}
