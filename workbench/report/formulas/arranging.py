"""Sums, products and powers as a person arranges them: signs in front, quotients as fractions, 1 - x before -x + 1."""

from fractions import Fraction
from itertools import filterfalse

from workbench.report.formulas.nodes import Display, as_term, children, factors, node, rebuild, tag, walk
from workbench.syntax import terms as t

_MATRICES = ("whole", "inverse", "transpose")


def arranged(term: Display) -> Display:
    """The same value, with `neg`, `frac` and `root` in place of negative and fractional numbers."""
    if tag(term) == "add":
        return _sum([arranged(part) for part in _flat("add", term)])
    if tag(term) in ("mul", "pow", "num"):
        return _product(_flat("mul", term))
    return rebuild(term, arranged)


def is_matrix(term: Display) -> bool:
    """Whether the value is a vector or a matrix."""
    match term:
        case ("add" | "mul" | "neg", *_):
            return any(map(is_matrix, children(term)))
        case ("big", _, _, _, _, body):
            return is_matrix(body)
    return tag(term) in _MATRICES


def _flat(operation: str, term: Display) -> list[Display]:
    """The parts of a sum or product, and of those nested in it."""
    if tag(term) != operation:
        return [term]
    return [leaf for part in children(term) for leaf in _flat(operation, part)]


def _sum(parts: list[Display]) -> Display:
    """Positive terms come first. A sum over an index comes last, where nothing can be taken for a part of it."""
    has_exponential = any(tag(each) == "exp" for part in parts for each in walk(part))

    def rank(part: Display) -> tuple[bool, bool, int]:
        negative = tag(part) == "neg"
        bare = children(part)[0] if negative else part
        leads = has_exponential and part == t.ONE  # as in 1 + exp(x)
        return tag(factors(bare)[-1]) == "big", negative, 0 if leads else 1 + (tag(bare) == "num")

    return _joined("add", sorted(parts, key=rank), t.ZERO)


def _product(parts: list[Display]) -> Display:
    number = Fraction(1)
    above: list[Display] = []
    below: list[Display] = []
    for part in parts:
        base, exponent = t.base_and_exponent(as_term(part))
        value, power = t.number(base), t.number(exponent)
        if value and power in (1, -1):
            number *= value if power == 1 else 1 / value
        elif power is not None and power < 0:
            below.append(_power(base, t.neg(exponent)))
        else:
            above.append(_power(base, exponent))
    trailing = sorted(filter(_trails, above), key=lambda part: tag(part) == "big" and not is_matrix(part))
    top = _joined("mul", [t.num(abs(number.numerator)), *filterfalse(_trails, above)], t.ONE)
    bottom = _joined("mul", [t.num(number.denominator), *sorted(below, key=_trails)], t.ONE)
    if bottom == t.ONE:
        whole = _joined("mul", [*factors(top), *trailing], t.ONE)
    elif top == t.ONE and list(map(tag, trailing)) == ["exp"]:
        whole = node("frac", trailing[0], bottom)
    else:
        whole = _joined("mul", [node("frac", top, bottom), *trailing], t.ONE)
    return node("neg", whole) if number < 0 else whole


def _trails(factor: Display) -> bool:
    """Whether a factor stands after the fraction, not in it."""
    return tag(factor) in ("big", "exp", "cases") or is_matrix(factor)


def _joined(operation: str, parts: list[Display], neutral: Display) -> Display:
    """The sum or product of the parts that are not its neutral element."""
    rest = [part for part in parts if part != neutral]
    if len(rest) > 1:
        return node(operation, *rest)
    return rest[0] if rest else neutral


def _power(base: Display, exponent: Display) -> Display:
    shown = base if base == t.ZERO else arranged(base)
    if exponent == t.ONE:
        return shown
    return node("root", shown) if exponent == t.HALF else node("pow", shown, arranged(exponent))
