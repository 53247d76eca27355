"""A mixture of K normals, with Dirichlet weights."""

from sympy import gamma

from workbench import Family, InverseGamma, Joint, Normal, Plate, Positive, Real, Simplex, scalar

N, K = Plate("N"), Plate("K")
n, k = N.i, K.i
z, p, alpha = N.vector("z", K), K.vector("p", Simplex), scalar("alpha", Positive)
x, v, mu = N.vector("x", Real), K.vector("v", Positive), K.vector("mu", Real)
m, c, a, b = scalar("m", Real), scalar("c", Positive), scalar("a", Positive), scalar("b", Positive)

model = Joint(
    Family(p, gamma(K.size * alpha) * K.prod(p[k] ** (alpha - 1) / gamma(alpha))),
    Family(z, N.prod(p[z[n]])),
    Family((v, mu), K.prod(InverseGamma(v[k], a, scale=b) * Normal(mu[k], m, variance=v[k] / c))),
    Family(x, N.prod(Normal(x[n], mu[z[n]], variance=v[z[n]]))),
    observed=[x],
)
