"""A spike and slab prior on a normal mean.

The mean is exactly 0, or normal (Mitchell and Beauchamp, 1988).
"""

from sympy import Eq, Piecewise

from workbench import Family, Model, Normal, Positive, Real, Unit, WithAtoms, scalar

x, noise = scalar("x", Real), scalar("noise", Positive)
mu = scalar("mu", WithAtoms(Real, 0))
w, m, v = scalar("w", Unit), scalar("m", Real), scalar("v", Positive)

model = Model(
    likelihood=Family(x, Normal(x, mu, variance=noise)),
    prior=Family(mu, Piecewise((w, Eq(mu, 0)), ((1 - w) * Normal(mu, m, variance=v), True))),
)
