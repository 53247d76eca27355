"""Latent Dirichlet allocation.

Its collapsed step is that of Griffiths and Steyvers (2004).
"""

from sympy import KroneckerDelta as delta
from sympy import gamma

from workbench import Conditional, Family, Joint, Plate, Positive, Simplex, array, scalar

N, D, K, V = Plate("N"), Plate("D"), Plate("K"), Plate("V")
n, d, k, v = N.i, D.i, K.i, V.i
document, word, z = N.vector("document", D), N.vector("word", V), N.vector("z", K)
theta, phi = array("theta", Simplex, D, K), array("phi", Simplex, K, V)
alpha, beta = scalar("alpha", Positive), scalar("beta", Positive)


def topic(r):
    def others(condition=1):
        return N.sum(delta(z[n], z[r]) * condition, but=r)

    in_document, of_word = others(delta(document[n], document[r])), others(delta(word[n], word[r]))
    return (alpha + in_document) * (beta + of_word) / (V.size * beta + others())


model = Joint(
    Family(theta, D.prod(gamma(K.size * alpha) * K.prod(theta[d, k] ** (alpha - 1) / gamma(alpha)))),
    Family(phi, K.prod(gamma(V.size * beta) * V.prod(phi[k, v] ** (beta - 1) / gamma(beta)))),
    Family(z, N.prod(theta[document[n], z[n]])),
    Family(word, N.prod(phi[z[n], word[n]])),
    observed=[word],
    claims={"topic": Conditional(z, topic, without=[theta, phi], normalize=True)},
)
