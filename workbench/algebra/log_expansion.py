"""Densities as sums of logarithms."""

from workbench.algebra.collecting import tidy
from workbench.algebra.like_parts import coefficient
from workbench.algebra.sign_bounds import Signs
from workbench.algebra.term_parts import summands
from workbench.syntax import terms as t
from workbench.syntax.terms import ONE, Term, has_index, number


def log_of(term: Term, signs: Signs) -> Term:
    """log |term|, with products, powers and gamma functions taken apart."""
    return tidy(_log(tidy(term), signs))


def _log(term: Term, signs: Signs) -> Term:
    match term:
        case ("num", numerator, denominator):
            return t.sub(t.log(t.num(abs(numerator))), t.log(t.num(denominator)))
        case ("mul", *factors):
            return t.add(*(_log(factor, signs) for factor in factors))
        case ("pow", base, exponent):
            inner = log_of(base, signs)
            if signs.nonzero(base) or number(exponent) is not None or not _is_compound(inner):
                return t.add(*(t.mul(exponent, piece) for piece in pieces(inner)))
            return t.mul(exponent, t.log(base if signs.nonnegative(base) else ("abs", base)))
        case ("exp", exponent):
            return expand_logs(exponent, signs)
        case ("prod", body, start, stop):
            return t.fold("sum", _log(body, signs), start, stop)
        case ("if", condition, then, otherwise):
            return t.if_else(condition, _log(then, signs), _log(otherwise, signs))
        case ("abs", inner):
            return _log(inner, signs)
    return _by_gammas(term, signs) or t.log(term if signs.nonnegative(term) or t.tag(term) == "det" else ("abs", term))


def _is_compound(logarithm: Term) -> bool:
    """Whether 0 * logarithm might not come out as 0, piece by piece."""
    return any(t.tag(rest) != "log" for _, rest in map(coefficient, summands(logarithm)))


def _by_gammas(term: Term, signs: Signs) -> Term | None:
    def loggamma(*terms: Term) -> Term:
        return ("loggamma", t.add(*terms))

    match term:
        case ("gamma", a):
            return loggamma(a)
        case ("factorial", count):
            return loggamma(count, ONE)
        case ("beta", a, b):
            return t.sub(t.add(loggamma(a), loggamma(b)), loggamma(a, b))
        case ("binomial", top, steps):
            return t.sub(_log(("ff", top, steps), signs), loggamma(steps, ONE))
        case ("rf", start, steps):
            return _log(("ff", tidy(t.add(start, steps, t.MINUS_ONE)), steps), signs)
        case ("ff", top, steps) if signs.positive(t.add(top, ONE)):
            return t.sub(loggamma(top, ONE), loggamma(top, t.neg(steps), ONE))
    return None


def expand_logs(term: Term, signs: Signs) -> Term:
    """Take apart the logs of positive products that stand in a formula."""
    term = t.rebuild(term, lambda child: expand_logs(child, signs))
    match term:
        case ("log", inner) if signs.positive(inner):
            return _log(inner, signs)
    return term


def pieces(term: Term) -> list[Term]:
    """A tidy term as summands, with sums over the coordinates taken apart too."""
    found: list[Term] = []
    for part in summands(term):
        inner = next((f for f in t.factors(part) if t.tag(f) == "sum"), None)
        scale, rest = coefficient(part)
        others = t.mul(*(f for f in t.factors(part) if f is not inner))
        if t.tag(rest) == "add":
            found += [tidy(t.mul(t.num(scale), piece)) for piece in pieces(rest)]
        elif inner and not has_index(others):
            body, start, stop = t.children(inner)
            found += [tidy(t.mul(others, t.fold("sum", piece, start, stop))) for piece in pieces(body)]
        else:
            found.append(part)
    return found
