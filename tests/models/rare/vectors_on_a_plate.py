"""Normal vectors about one mean. The claimed conditional ignores the data."""

from sympy import exp, pi, sqrt

from workbench import Conditional, Family, Joint, Plate, Real, Subsets

N, D = Plate("N"), Subsets()
n, i = N.i, D.i
x, mu = N.each(D.vector("x", Real)), D.vector("mu", Real)
prior = D.prod(exp(-(mu[i] ** 2) / 2) / sqrt(2 * pi))
model = Joint(
    Family(mu, prior),
    Family(x, N.prod(D.prod(exp(-((x[n][i] - mu[i]) ** 2) / 2) / sqrt(2 * pi)))),
    observed=[x],
    claims={"mean": Conditional(mu, prior)},
)
