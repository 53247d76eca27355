"""Probabilistic matrix factorisation (Salakhutdinov and Mnih, 2008)."""

from sympy import exp

from workbench import Conditional, Expectation, Family, Joint, Normal, Plate, Positive, Real, array, scalar

Rows, J, K = Plate("Rows"), Plate("J"), Plate("K")
i, j, k = Rows.i, J.i, K.i
U, V, R = array("U", Real, Rows, K), array("V", Real, J, K), array("R", Real, Rows, J)
tau = scalar("tau", Positive)


def entry(r, c, prior=1):
    precision = prior + tau * J.sum(V[j, c] ** 2)
    return Normal(
        U[r, c], tau * J.sum(V[j, c] * (R[r, j] - K.sum(U[r, k] * V[j, k], but=c))) / precision, variance=1 / precision
    )


model = Joint(
    Family(tau, exp(-tau)),
    Family(U, Rows.prod(K.prod(Normal(U[i, k], 0, variance=1)))),
    Family(V, J.prod(K.prod(Normal(V[j, k], 0, variance=1)))),
    Family(R, Rows.prod(J.prod(Normal(R[i, j], K.sum(U[i, k] * V[j, k]), variance=1 / tau)))),
    observed=[R],
    claims={
        "entry": Conditional(U, entry),
        "entry_with_another_prior": Conditional(U, lambda r, c: entry(r, c, 2)),
        "energy": Expectation(Rows.sum(K.sum(U[i, k] ** 2)), Rows.size * K.size),
    },
)

# --- expected ---
expect = {
    "joint.normalized": True,
    "conditional.U": True,
    "conditional.V": True,
    "conditional.tau": True,
    "claim.entry": True,
    "claim.energy": True,
    "claim.entry_with_another_prior": False,
}
