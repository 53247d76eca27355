"""Draws without replacement: the unseen remainder.

After one draw, the marked items that remain unseen are beta-binomial again. The claim is an identity: Bayes' formula
over the updated prior is 1. As a constant density on the unit interval, that ratio is normalized exactly if the
identity holds.
"""

from sympy import beta, binomial

from workbench import Count, Family, Positive, Unit, scalar

x, y = scalar("x", Count), scalar("y", Count)  # drawn: marked, and not
r, s = scalar("r", Count), scalar("s", Count)  # unseen: marked, and not
a, b = scalar("a", Positive), scalar("b", Positive)


def beta_binomial(marked, plain, a, b):
    return binomial(marked + plain, marked) * beta(a + marked, b + plain) / beta(a, b)


likelihood = binomial(x + r, x) * binomial(y + s, y) / binomial(x + y + r + s, x + y)
posterior = likelihood * beta_binomial(x + r, y + s, a, b) / beta_binomial(x, y, a, b)
model = Family(scalar("u", Unit), posterior / beta_binomial(r, s, a + x, b + y))
