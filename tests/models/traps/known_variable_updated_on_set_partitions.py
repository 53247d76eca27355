"""The update changes a variable of the likelihood."""

from sympy import exp, gamma

from workbench import Family, Model, Positive, SetPartitions, scalar

D = SetPartitions()
m = D.blocks("m")
theta, a, b = scalar("theta", Positive), scalar("a", Positive), scalar("b", Positive)
model = Model(
    Family(m, D.prod(theta * gamma(m[D.i] + a)) * exp(-theta)),
    Family(theta, theta ** (a - 1) * exp(-b * theta), normalize=True),
)

# --- expected ---
# Truth: false. The likelihood uses a, so a is known and "an update may not change it" (docs/language.md).
# The posterior theta**(a + k - 1)*exp(-(b + 1)*theta) is no prior with the same a, whatever b.
expect = {"update.conjugate": False}
