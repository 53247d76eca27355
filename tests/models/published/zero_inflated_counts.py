"""Zero-inflated Poisson counts (Ghosh, Mukhopadhyay and Lu, 2006)."""

from sympy import Eq, Piecewise, exp, factorial, gamma
from sympy import KroneckerDelta as delta

from workbench import Binary, Conditional, Count, Expectation, Family, Joint, Marginal, Plate, Positive, Unit, scalar

N = Plate("N")
n = N.i
y, on = N.vector("y", Count), N.vector("on", Binary)
w, lam, a = scalar("w", Unit), scalar("lam", Positive), scalar("a", Positive)


def seen(r):
    return Piecewise((lam ** y[r] * exp(-lam) / factorial(y[r]), Eq(on[r], 1)), (delta(y[r], 0), True))


def gamma_law(v, s, r):
    return r**s * v ** (s - 1) * exp(-r * v) / gamma(s)


prior = gamma_law(lam, a, 1)
model = Joint(
    Family(w, 1),
    Family(lam, prior),
    Family(on, N.prod(w ** on[n] * (1 - w) ** (1 - on[n]))),
    Family(y, N.prod(seen(n))),
    observed=[y],
    claims={
        "inflated": Marginal(
            [on], prior * N.prod((1 - w) * delta(y[n], 0) + w * lam ** y[n] * exp(-lam) / factorial(y[n]))
        ),
        "rate": Conditional(lam, gamma_law(lam, a + N.sum(on[n] * y[n]), 1 + N.sum(on[n]))),
        "rate_over_all": Conditional(lam, gamma_law(lam, a + N.sum(y[n]), 1 + N.size)),
        "switch": Conditional(on, lambda r: w ** on[r] * (1 - w) ** (1 - on[r]) * seen(r), normalize=True),
        "mean": Expectation(N.sum(y[n]), N.size * a / 2),
    },
)

# --- expected ---
expect = {
    "joint.normalized": True,
    "conditional.lam": True,
    "conditional.w": True,
    "conditional.on": True,
    "claim.inflated": True,
    "claim.rate": True,
    "claim.switch": True,
    "claim.mean": True,
    "claim.rate_over_all": False,
}
