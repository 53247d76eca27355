"""The normal distribution function, which a model's terms spell with the error function."""

from workbench.algebra.gathering import product
from workbench.algebra.like_parts import weighted_sum, weights_of
from workbench.syntax import terms as t
from workbench.syntax.terms import Term

_ROOT_OF_TWO = t.power(t.num(2), t.HALF)


def with_normal_tails(term: Term) -> Term:
    """Each 1 + erf(u) becomes 2 Phi(sqrt(2) u), and each 1 - erf(u) the same at -u. Only a reader sees the new node."""
    return t.bottom_up(term, _as_a_tail) if t.contains(term, "erf") else term


def _as_a_tail(term: Term) -> Term:
    """A sum with a second error function stays, since it would then have both spellings."""
    weights = weights_of(term) if t.tag(term) == "add" else {}
    match [part for part in weights if t.contains(part, "erf")]:
        case [("erf", argument) as part] if abs(constant := weights.get(t.ONE, 0)) == abs(weights[part]):
            scaled = product(t.num(weights[part] / constant), _ROOT_OF_TWO, argument)
            others = {rest: weight for rest, weight in weights.items() if rest not in (part, t.ONE)}
            tail = t.node("normal_cdf", product(scaled))  # the second pass joins the number that two roots leave
            return weighted_sum(others | {tail: 2 * weights[t.ONE]})
    return term
