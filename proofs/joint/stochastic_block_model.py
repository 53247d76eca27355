"""A stochastic block model.

The graph is directed, and may have loops (after Nowicki and Snijders, 2001).
"""

from sympy import gamma

from workbench import Bernoulli, Beta, Binary, Family, Joint, Plate, Positive, Simplex, Unit, array, scalar

N, K = Plate("N"), Plate("K")
n, k = N.i, K.i
z, p, alpha = N.vector("z", K), K.vector("p", Simplex), scalar("alpha", Positive)
edge, eta = array("edge", Binary, N, N), array("eta", Unit, K, K)
a, b = scalar("a", Positive), scalar("b", Positive)


def row(i):
    return N.prod(Bernoulli(edge[i, n], eta[z[i], z[n]]))


model = Joint(
    Family(p, gamma(K.size * alpha) * K.prod(p[k] ** (alpha - 1) / gamma(alpha))),
    Family(z, N.prod(p[z[n]])),
    Family(eta, K.prod(lambda j: K.prod(Beta(eta[j, k], a, b)))),
    Family(edge, N.prod(row)),
    observed=[edge],
)
