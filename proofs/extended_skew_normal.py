"""An extended skew normal prior on a normal mean."""

from sympy import sqrt

from workbench import Family, Model, Normal, Phi, Positive, Real, scalar

x, mu = scalar("x", Real), scalar("mu", Real)
m, v = scalar("m", Real), scalar("v", Positive)
shift, slant = scalar("shift", Real), scalar("slant", Real)

mass = Phi((shift + slant * m) / sqrt(1 + slant**2 * v))
model = Model(
    likelihood=Family(x, Normal(x, mu, variance=1)),
    prior=Family(mu, Normal(mu, m, variance=v) * Phi(shift + slant * mu) / mass),
)
