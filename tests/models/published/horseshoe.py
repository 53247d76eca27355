"""The horseshoe through inverse gamma variables (Makalic and Schmidt, 2016)."""

from sympy import Rational, pi, sqrt

from workbench import Conditional, Family, InverseGamma, Joint, Marginal, Normal, Plate, Positive, Real

P = Plate("P")
p = P.i
b, s, nu = P.vector("b", Real), P.vector("s", Positive), P.vector("nu", Positive)
y = P.vector("y", Real)
half = Rational(1, 2)
rest = P.prod(Normal(b[p], 0, variance=s[p]) * Normal(y[p], b[p], variance=1))
model = Joint(
    Family(nu, P.prod(InverseGamma(nu[p], half, scale=1))),
    Family(s, P.prod(InverseGamma(s[p], half, scale=1 / nu[p]))),
    Family((b, y), rest),
    observed=[y],
    claims={
        "half_cauchy": Marginal([nu], rest * P.prod(1 / (pi * sqrt(s[p]) * (1 + s[p])))),
        "scale": Conditional(s, lambda j: InverseGamma(s[j], 1, scale=1 / nu[j] + b[j] ** 2 / 2)),
        "auxiliary": Conditional(nu, lambda j: InverseGamma(nu[j], 1, scale=1 + 1 / s[j])),
        "auxiliary_at_a_half": Conditional(nu, lambda j: InverseGamma(nu[j], half, scale=1 + 1 / s[j])),
        "shrunk": Conditional(b, lambda j: Normal(b[j], y[j] * s[j] / (1 + s[j]), variance=s[j] / (1 + s[j]))),
    },
)

# --- expected ---
expect = {
    "joint.normalized": True,
    "conditional.nu": True,
    "conditional.s": True,
    "conditional.b": True,
    "claim.half_cauchy": True,
    "claim.scale": True,
    "claim.auxiliary": True,
    "claim.shrunk": True,
    "claim.auxiliary_at_a_half": False,
}
