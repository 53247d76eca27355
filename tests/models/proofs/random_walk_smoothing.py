"""A random walk is not closed under Gaussian observations: the posterior's slopes fall below 1."""

from workbench import Family, Model, Normal, Positive, Prefixes, Real

D = Prefixes()
i = D.i
theta, y = D.vector("theta", Real, initial=0), D.vector("y", Real)
f, V = D.vector("f", Real), D.vector("V", Positive)
tau, g, c = D.vector("tau", Positive), D.vector("g", Real), D.vector("c", Real)
likelihood = Family(y, Normal(y, f[i] * theta[i], variance=V))
prior = Family(theta, Normal(theta, c[i] + theta[i - 1], variance=1 / tau[i]))
model = Model(likelihood, prior)

# --- expected ---
# At size 2, the slope of the second state on the first is tau/(tau + f**2/V).
expect = {"update.conjugate": False}
