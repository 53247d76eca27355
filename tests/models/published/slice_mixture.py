"""Walker's (2007) slice variables for a finite mixture of exponentials."""

from sympy import Piecewise, exp

from workbench import Conditional, Family, Joint, Marginal, Plate, Positive, Simplex, Unit

N, K = Plate("N"), Plate("K")
n, k = N.i, K.i
p, z, u = K.vector("p", Simplex), N.vector("z", K), N.vector("u", Unit)
x, rate = N.vector("x", Positive), K.vector("rate", Positive)


def below(r):
    return Piecewise((1, u[r] < p[z[r]]), (0, True))


def fit(r):
    return rate[z[r]] * exp(-rate[z[r]] * x[r])


model = Joint(
    Family((z, u), N.prod(below(n))),
    Family(x, N.prod(fit(n))),
    observed=[x],
    claims={
        "weights": Marginal([u], N.prod(p[z[n]] * fit(n))),
        "mixture": Marginal([u, z], N.prod(K.sum(p[k] * rate[k] * exp(-rate[k] * x[n])))),
        "slice": Conditional(u, lambda r: below(r) / p[z[r]]),
        "label": Conditional(z, lambda r: below(r) * fit(r), normalize=True),
        "label_with_its_weight": Conditional(z, lambda r: p[z[r]] * below(r) * fit(r), normalize=True),
    },
)

# --- expected ---
expect = {
    "joint.normalized": True,
    "conditional.u": True,
    "conditional.z": True,
    "claim.weights": True,
    "claim.mixture": True,
    "claim.slice": True,
    "claim.label": True,
    "claim.label_with_its_weight": False,
}
