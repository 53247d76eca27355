"""Two crossed random effects, and the collapsed step for their mean (Papaspiliopoulos, Roberts and Zanella, 2020)."""

from sympy import Rational, exp, pi

from workbench import Conditional, Family, Joint, Plate, Positive, Real, array, scalar

R, C = Plate("R"), Plate("C")
r, c = R.i, C.i
y, row, column, mu = array("y", Real, R, C), R.vector("row", Real), C.vector("column", Real), scalar("mu", Real)
tau, t_row, t_column, t_mu = (scalar(name, Positive) for name in ("tau", "t_row", "t_column", "t_mu"))


def normal(v, mean, precision):
    return (precision / (2 * pi)) ** Rational(1, 2) * exp(-Rational(1, 2) * precision * (v - mean) ** 2)


def canonical(v, shift, precision):
    return normal(v, shift / precision, precision)


def row_effect(i, cells=C.size):
    return canonical(row[i], tau * C.sum(y[i, c] - mu - column[c]), t_row + cells * tau)


def grand_mean(of_a_row):
    return canonical(mu, of_a_row * R.sum(C.sum(y[r, c] - column[c])) / C.size, t_mu + R.size * of_a_row)


squares = R.sum(C.sum((y[r, c] - mu - row[r] - column[c]) ** 2))
model = Joint(
    Family(mu, normal(mu, 0, t_mu)),
    Family(tau, exp(-tau)),
    Family(row, R.prod(normal(row[r], 0, t_row))),
    Family(column, C.prod(normal(column[c], 0, t_column))),
    Family(y, R.prod(C.prod(normal(y[r, c], mu + row[r] + column[c], tau)))),
    observed=[y],
    claims={
        "row_effect": Conditional(row, row_effect),
        "row_effect_counting_rows": Conditional(row, lambda i: row_effect(i, R.size)),
        "collapsed_mean": Conditional(mu, grand_mean(1 / (1 / t_row + 1 / (C.size * tau))), without=[row]),
        "row_effects_as_noise": Conditional(mu, grand_mean(C.size / (1 / t_row + 1 / tau)), without=[row]),
        "noise": Conditional(tau, tau ** (R.size * C.size / 2) * exp(-tau * (1 + squares / 2)), normalize=True),
    },
)


# --- expected ---
def of_column(j):
    return canonical(column[j], tau * R.sum(y[r, j] - mu - row[r]), t_column + R.size * tau)


mean = canonical(mu, tau * R.sum(C.sum(y[r, c] - row[r] - column[c])), t_mu + R.size * C.size * tau)
reference = {"row": Conditional(row, row_effect), "column": Conditional(column, of_column), "mu": Conditional(mu, mean)}
expect = {
    "joint.normalized": True,
    "conditional.row": True,
    "conditional.column": True,
    "conditional.mu": True,
    "claim.row_effect": True,
    "claim.row_effect_counting_rows": False,
    "claim.collapsed_mean": True,
    "claim.row_effects_as_noise": False,
    "claim.noise": True,
}
