"""A mixture of K Poisson laws, with Dirichlet weights."""

from sympy import gamma

from workbench import Count, Family, Gamma, Joint, Plate, Poisson, Positive, Simplex, scalar

N, K = Plate("N"), Plate("K")
n, k = N.i, K.i
z, p, alpha = N.vector("z", K), K.vector("p", Simplex), scalar("alpha", Positive)
x, rate = N.vector("x", Count), K.vector("rate", Positive)
a, b = scalar("a", Positive), scalar("b", Positive)

model = Joint(
    Family(p, gamma(K.size * alpha) * K.prod(p[k] ** (alpha - 1) / gamma(alpha))),
    Family(z, N.prod(p[z[n]])),
    Family(rate, K.prod(Gamma(rate[k], a, rate=b))),
    Family(x, N.prod(Poisson(x[n], rate[z[n]]))),
    observed=[x],
)
