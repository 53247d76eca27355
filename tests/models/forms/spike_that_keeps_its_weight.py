"""A spike and slab of which only the slab is updated."""

from sympy import Eq, Piecewise

from workbench import Family, Model, Normal, Positive, Real, Sample, Unit, WithAtoms, scalar

x, mu = scalar("x", Real), scalar("mu", WithAtoms(Real, 0))
w, m, v = scalar("w", Unit), scalar("m", Real), scalar("v", Positive)
data = Sample()

model = Model(
    likelihood=Family(x, Normal(x, mu, variance=1)),
    prior=Family(mu, Piecewise((w, Eq(mu, 0)), ((1 - w) * Normal(mu, m, variance=v), True))),
    update={m: (m + v * data.sum(x)) / (1 + data.size * v), v: v / (1 + data.size * v)},
)

# --- expected ---
# The update is right between any two values but the atom.
expect = {"prior.normalized": True, "update.conjugate": False}
