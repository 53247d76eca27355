"""A random walk starts at the parameter, so the data do inform it, though no factor names it."""

from workbench import Family, Model, Normal, Positive, Prefixes, Real, scalar

D = Prefixes()
i = D.i
theta, m, v = scalar("theta", Real), scalar("m", Real), scalar("v", Positive)
x = D.vector("x", Real, initial=theta)

model = Model(
    likelihood=Family(x, D.prod(Normal(x[i], x[i - 1], variance=1))),
    prior=Family(theta, Normal(theta, m, variance=v)),
    update={m: m},
)

# --- expected ---
expect = {"update.conjugate": False}
