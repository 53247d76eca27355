"""Latent classes: each of K classes has its own chance of a yes to each of J questions."""

from sympy import gamma

from workbench import Bernoulli, Beta, Binary, Family, Joint, Plate, Positive, Simplex, Unit, array, scalar

N, K = Plate("N"), Plate("K")
n, k = N.i, K.i
z, p, alpha = N.vector("z", K), K.vector("p", Simplex), scalar("alpha", Positive)
J = Plate("J")
j = J.i
x, chance = array("x", Binary, N, J), array("chance", Unit, K, J)
a, b = scalar("a", Positive), scalar("b", Positive)

model = Joint(
    Family(p, gamma(K.size * alpha) * K.prod(p[k] ** (alpha - 1) / gamma(alpha))),
    Family(z, N.prod(p[z[n]])),
    Family(chance, K.prod(J.prod(Beta(chance[k, j], a, b)))),
    Family(x, N.prod(J.prod(Bernoulli(x[n, j], chance[z[n], j])))),
    observed=[x],
)
