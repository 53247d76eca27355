"""Densities as sums of logarithms."""

from workbench.algebra.collecting import coefficient, summands, tidy
from workbench.algebra.sign_bounds import Signs
from workbench.syntax import terms as t
from workbench.syntax.terms import ONE, Term, has_index, number


def log_of(term: Term, signs: Signs) -> Term:
    """log |term|, with products, powers and gamma functions taken apart."""
    return tidy(_log(tidy(term), signs))


def _log(term: Term, signs: Signs) -> Term:
    op, parts = term[0], term[1:]
    value = number(term)
    if value is not None:
        return t.sub(("log", t.num(abs(value.numerator))), ("log", t.num(value.denominator)))
    if op == "mul":
        return t.add(*(_log(part, signs) for part in parts))
    if op == "pow":
        inner = log_of(parts[0], signs)
        if signs.nonzero(parts[0]) or number(parts[1]) is not None or not _is_compound(inner):
            return t.add(*(t.mul(parts[1], piece) for piece in pieces(inner)))
        return t.mul(parts[1], ("log", parts[0] if signs.nonnegative(parts[0]) else ("abs", parts[0])))
    if op == "exp":
        return expand_logs(parts[0], signs)
    if op == "prod":
        return ("sum", _log(parts[0], signs), *parts[1:])
    if op == "if":
        return ("if", parts[0], _log(parts[1], signs), _log(parts[2], signs))
    if op == "abs":
        return _log(parts[0], signs)
    rewritten = _by_gammas(op, parts, signs)
    return rewritten or ("log", term if signs.nonnegative(term) or op == "det" else ("abs", term))


def _is_compound(logarithm: Term) -> bool:
    """Whether 0 * logarithm might not come out as 0, piece by piece."""
    return any(coefficient(piece)[1][0] != "log" for piece in summands(logarithm))


def _by_gammas(op: str, parts: Term, signs: Signs) -> Term | None:
    def loggamma(*terms: Term) -> Term:
        return ("loggamma", t.add(*terms))

    if op in ("gamma", "factorial"):
        return loggamma(parts[0], t.num(int(op == "factorial")))
    if op == "beta":
        return t.sub(t.add(loggamma(parts[0]), loggamma(parts[1])), loggamma(*parts))
    if op == "binomial":
        return t.sub(_log(("ff", *parts), signs), loggamma(parts[1], ONE))
    if op == "rf":
        return _log(("ff", tidy(t.add(*parts, t.MINUS_ONE)), parts[1]), signs)
    if op == "ff" and signs.positive(t.add(parts[0], ONE)):
        return t.sub(loggamma(parts[0], ONE), loggamma(parts[0], t.neg(parts[1]), ONE))
    return None


def expand_logs(term: Term, signs: Signs) -> Term:
    """Take apart the logs of positive products that stand in a formula."""
    term = t.rebuild(term, lambda child: expand_logs(child, signs))
    return _log(term[1], signs) if term[0] == "log" and signs.positive(term[1]) else term


def pieces(term: Term) -> list[Term]:
    """A tidy term as summands, with sums over the coordinates taken apart too."""
    found: list[Term] = []
    for part in summands(term):
        inner = next((f for f in t.factors(part) if f[0] == "sum"), None)
        scale, rest = coefficient(part)
        others = t.mul(*(f for f in t.factors(part) if f is not inner))
        if rest[0] == "add":
            found += [tidy(t.mul(t.num(scale), piece)) for piece in pieces(rest)]
        elif inner and not has_index(others):
            found += [tidy(t.mul(others, ("sum", piece, *inner[2:]))) for piece in pieces(inner[1])]
        else:
            found.append(part)
    return found
