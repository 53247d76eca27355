"""Topics under a hierarchical Dirichlet process.

The process is truncated at K topics (Teh, Jordan, Beal and Blei, 2006).
"""

from sympy import gamma

from workbench import Family, Joint, Plate, Positive, Simplex, array, scalar

N, D, K, V = Plate("N"), Plate("D"), Plate("K"), Plate("V")
n, d, k, v = N.i, D.i, K.i, V.i
document, word, z = N.vector("document", D), N.vector("word", V), N.vector("z", K)
shared, theta, phi = K.vector("shared", Simplex), array("theta", Simplex, D, K), array("phi", Simplex, K, V)
top, alpha, beta = (scalar(name, Positive) for name in ("top", "alpha", "beta"))


def dirichlet(plate, share, weight):
    return gamma(plate.sum(weight)) * plate.prod(share ** (weight - 1) / gamma(weight))


model = Joint(
    Family(shared, dirichlet(K, shared[k], top / K.size)),
    Family(theta, D.prod(dirichlet(K, theta[d, k], alpha * shared[k]))),
    Family(phi, K.prod(dirichlet(V, phi[k, v], beta))),
    Family(z, N.prod(theta[document[n], z[n]])),
    Family(word, N.prod(phi[z[n], word[n]])),
    observed=[word],
)
