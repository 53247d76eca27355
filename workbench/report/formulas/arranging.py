"""Sums, products and powers as a person arranges them: signs in front, quotients as fractions, 1 - x before -x + 1."""

from fractions import Fraction

from workbench.syntax import terms as t
from workbench.syntax.terms import Term

_MATRICES = ("whole", "inverse", "transpose")


def arranged(term: Term) -> Term:
    """The same value, with `neg`, `frac` and `root` in place of negative and fractional numbers."""
    if term[0] == "add":
        return _sum([arranged(part) for part in _flat("add", term)])
    if term[0] in ("mul", "pow", "num"):
        return _product(_flat("mul", term))
    return t.rebuild(term, arranged)


def is_matrix(term: Term) -> bool:
    if term[0] in ("add", "mul", "neg"):
        return any(map(is_matrix, term[1:]))
    return is_matrix(term[-1]) if term[0] == "big" else term[0] in _MATRICES


def _flat(op: str, term: Term) -> list[Term]:
    return [leaf for part in term[1:] for leaf in _flat(op, part)] if term[0] == op else [term]


def _sum(parts: list[Term]) -> Term:
    """A sum over an index comes last, where nothing can be taken for a part of it."""

    def rank(part: Term) -> tuple[bool, bool, int]:
        bare = part[1] if part[0] == "neg" else part
        return (
            t.factors(bare)[-1][0] == "big",
            part[0] == "neg",
            0 if part == t.ONE and long else 1 + (bare[0] == "num"),
        )

    long = any(node[0] == "exp" for part in parts for node in t.walk(part))
    parts = sorted((part for part in parts if part != t.ZERO), key=rank)
    return ("add", *parts) if len(parts) > 1 else parts[0] if parts else t.ZERO


def _product(factors: list[Term]) -> Term:
    number, above, below = Fraction(1), [], []
    for factor in factors:
        base, exponent = factor[1:] if factor[0] == "pow" else (factor, t.ONE)
        power = t.number(exponent)
        if base[0] == "num" and power in (1, -1) and base[1]:
            number *= Fraction(base[1], base[2]) ** int(power)
        elif power is not None and power < 0:
            below.append(_power(base, t.neg(exponent)))
        else:
            above.append(_power(base, exponent))
    trailing = sorted(filter(_trails, above), key=lambda part: part[0] == "big" and not is_matrix(part))
    top = _joined([t.num(abs(number.numerator)), *(part for part in above if not _trails(part))])
    bottom = _joined([t.num(number.denominator), *sorted(below, key=_trails)])
    if top == t.ONE and bottom != t.ONE and len(trailing) == 1 and trailing[0][0] == "exp":
        top, trailing = trailing[0], []
    whole = _joined([*t.factors(top), *trailing] if bottom == t.ONE else [("frac", top, bottom), *trailing])
    return ("neg", whole) if number < 0 else whole


def _trails(factor: Term) -> bool:
    """Whether a factor stands after the fraction, not in it."""
    return factor[0] in ("big", "exp", "cases") or is_matrix(factor)


def _joined(factors: list[Term]) -> Term:
    rest = [factor for factor in factors if factor != t.ONE]
    return ("mul", *rest) if len(rest) > 1 else rest[0] if rest else t.ONE


def _power(base: Term, exponent: Term) -> Term:
    shown = base if base == t.ZERO else arranged(base)
    if exponent == t.ONE:
        return shown
    return ("root", shown) if exponent == ("num", 1, 2) else ("pow", shown, arranged(exponent))
