"""Annotators with confusion matrices (Dawid and Skene, 1979)."""

from sympy import KroneckerDelta as delta
from sympy import gamma

from workbench import Conditional, Family, Joint, Plate, Positive, Simplex, array, scalar

N, A, K = Plate("N"), Plate("A"), Plate("K")
n, j, k = N.i, A.i, K.i
z, y, C, a = N.vector("z", K), array("y", K, N, A), array("C", Simplex, A, K, K), scalar("a", Positive)


def label(r, extra=0):
    return A.prod(
        (a + N.sum(delta(z[n], z[r]) * delta(y[n, j], y[r, j]), but=r))
        / (K.size * a + extra + N.sum(delta(z[n], z[r]), but=r))
    )


model = Joint(
    Family(C, A.prod(K.prod(lambda g: gamma(K.size * a) * K.prod(C[j, g, k] ** (a - 1) / gamma(a))))),
    Family(z, K.size**-N.size),
    Family(y, N.prod(A.prod(C[j, z[n], y[n, j]]))),
    observed=[y],
    claims={
        "label": Conditional(z, label, without=[C], normalize=True),
        "label_counting_itself": Conditional(z, lambda r: label(r, 1), without=[C], normalize=True),
    },
)

# --- expected ---
expect = {
    "joint.normalized": True,
    "conditional.C": True,
    "conditional.z": True,
    "claim.label": True,
    "claim.label_counting_itself": False,
}
