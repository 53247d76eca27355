"""A mixture of K normal laws of vectors, with Dirichlet weights."""

from sympy import gamma

from workbench import (
    Family,
    InverseWishart,
    Joint,
    MultivariateNormal,
    Plate,
    Positive,
    PositiveDefinite,
    Real,
    Simplex,
    Subsets,
    scalar,
)

N, K = Plate("N"), Plate("K")
n, k = N.i, K.i
z, p, alpha = N.vector("z", K), K.vector("p", Simplex), scalar("alpha", Positive)
D = Subsets()
x = N.each(D.vector("x", Real))
Sigma, mu = K.each(D.matrix("Sigma", PositiveDefinite)), K.each(D.vector("mu", Real))
m, c = D.vector("m", Real), scalar("c", Positive)
delta, Psi = scalar("delta", Positive), D.matrix("Psi", PositiveDefinite)


def prior(covariance, mean):
    spread = InverseWishart(covariance, delta + D.size - 1, scale=Psi)
    return spread * MultivariateNormal(mean, m, covariance=covariance / c)


def likelihood(covariance, mean):
    return MultivariateNormal(x[n], mean, covariance=covariance)


model = Joint(
    Family(p, gamma(K.size * alpha) * K.prod(p[k] ** (alpha - 1) / gamma(alpha))),
    Family(z, N.prod(p[z[n]])),
    Family((Sigma, mu), K.prod(prior(Sigma[k], mu[k]))),
    Family(x, N.prod(likelihood(Sigma[z[n]], mu[z[n]]))),
    observed=[x],
)
