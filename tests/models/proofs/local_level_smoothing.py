"""An autoregression with a drift, seen through known gains."""

from workbench import Family, Model, Normal, Positive, Prefixes, Real

D = Prefixes()
i = D.i
theta, y = D.vector("theta", Real, initial=0), D.vector("y", Real)
f, V = D.vector("f", Real), D.vector("V", Positive)
tau, g, c = D.vector("tau", Positive), D.vector("g", Real), D.vector("c", Real)
likelihood = Family(y, Normal(y, f[i] * theta[i], variance=V))
prior = Family(theta, Normal(theta, c[i] + g[i] * theta[i - 1], variance=1 / tau[i]))
model = Model(likelihood, prior)

# --- expected ---
# The posterior precision is tridiagonal, and later data inform earlier states.
expect = {"update.conjugate": True, "update.projective": False}
