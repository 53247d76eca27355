"""A Dirichlet process mixture of unknown concentration.

The concentration is drawn through a beta variable (Escobar and West, 1995).
"""

from sympy import gamma, log

from workbench import Beta, Conditional, Family, Gamma, InverseGamma, Joint, Normal, Plate, Positive, Real, Unit, scalar

N = Plate("N")
z = N.partition("z")
B = z.blocks
n, k = N.i, B.i
x, v, mu = N.vector("x", Real), B.vector("v", Positive), B.vector("mu", Real)
alpha, eta, m = scalar("alpha", Positive), scalar("eta", Unit), scalar("m", Real)
shape, rate, c, a, b = (scalar(name, Positive) for name in ("shape", "rate", "c", "a", "b"))

new_rate = rate - log(eta)
odds = (shape + B.size - 1) / (N.size * new_rate)
larger, smaller = (Gamma(alpha, shape + B.size - less, rate=new_rate) for less in (0, 1))

model = Joint(
    Family(alpha, Gamma(alpha, shape, rate=rate)),
    Family(z, gamma(alpha) / gamma(alpha + N.size) * B.prod(alpha * gamma(z.sizes[k]))),
    Family(eta, Beta(eta, alpha + 1, N.size)),
    Family((v, mu), B.prod(InverseGamma(v[k], a, scale=b) * Normal(mu[k], m, variance=v[k] / c))),
    Family(x, N.prod(Normal(x[n], mu[z[n]], variance=v[z[n]]))),
    observed=[x],
    claims={"two_gammas": Conditional(alpha, (odds * larger + smaller) / (1 + odds))},
)
