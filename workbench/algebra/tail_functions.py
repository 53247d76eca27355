"""Tails that the language spells as differences, such as 1 - erf(x), as functions of their own, which do not cancel."""

from itertools import permutations

from workbench.algebra.collecting import tidy
from workbench.algebra.sign_bounds import Signs
from workbench.syntax import terms as t
from workbench.syntax.terms import ONE, ZERO, Term


def with_tails(term: Term, signs: Signs) -> Term:
    """The same term with the nodes erfc(x), uppergamma(a, x) and lowerbeta(a, b, x), none of them regularised."""
    if not t.contains(term, "erf", "lowergamma", "hyp2f1"):
        return term
    term = tidy(t.rebuild(tidy(term), lambda child: with_tails(child, signs)))
    match term:
        case ("mul", *factors) if any(_vanishes(factor, signs) for factor in factors):
            return ZERO
        case ("hyp2f1", first, second, c, x) if signs.positive(x) and signs.nonnegative(t.sub(ONE, x)):
            for a, other in permutations((first, second)):
                if tidy(t.sub(c, a)) == ONE and signs.positive(a):  # DLMF 8.17.7
                    return tidy(t.mul(a, t.power(x, t.neg(a)), t.node("lowerbeta", a, t.sub(ONE, other), x)))
        case ("add", *parts):
            for whole, part in permutations(parts, 2):
                if tail := _tail(whole, part):
                    return tidy(t.add(tail, *(other for other in parts if other not in (whole, part))))
    return term


def _vanishes(factor: Term, signs: Signs) -> bool:
    match factor:
        case ("pow", base, exponent):
            return base == ZERO and signs.positive(exponent)
    return False


def _tail(whole: Term, part: Term) -> Term | None:
    """whole + part as one term, if the part takes a lower integral away from the whole."""
    for factor in t.factors(part):
        scale = tidy(t.div(part, factor))
        match factor:
            case ("erf", x) if scale == whole:
                return t.mul(whole, t.node("erfc", t.neg(x)))
            case ("erf", x) if tidy(t.add(scale, whole)) == ZERO:
                return t.mul(whole, t.node("erfc", x))
            case ("lowergamma", a, x) if tidy(t.add(t.mul(scale, ("gamma", a)), whole)) == ZERO:
                return t.mul(t.neg(scale), t.node("uppergamma", a, x))
    return None
