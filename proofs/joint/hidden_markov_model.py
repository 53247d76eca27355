"""A hidden Markov model with K states and V symbols, whose rows of chances have Dirichlet priors."""

from sympy import gamma

from workbench import Family, Joint, Plate, Positive, Simplex, array, scalar

T, K, V = Plate("T", ordered=True), Plate("K"), Plate("V")
t, k, v = T.i, K.i, V.i
z, y = T.vector("z", K), T.vector("y", V)
P, emit = array("P", Simplex, K, K), array("emit", Simplex, K, V)
a, b = scalar("a", Positive), scalar("b", Positive)

model = Joint(
    Family(P, K.prod(lambda j: gamma(K.size * a) * K.prod(P[j, k] ** (a - 1) / gamma(a)))),
    Family(emit, K.prod(gamma(V.size * b) * V.prod(emit[k, v] ** (b - 1) / gamma(b)))),
    Family(z, T.prod(P[z[t - 1], z[t]], start=2) / K.size),
    Family(y, T.prod(emit[z[t], y[t]])),
    observed=[y],
)
