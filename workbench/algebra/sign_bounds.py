"""Cheap bounds on terms, from the declared domains. They choose between equal formulas, and may be loose."""

from fractions import Fraction

from workbench.algebra.collecting import tidy
from workbench.algebra.term_parts import MATRICES, rank_one, scalar_part
from workbench.syntax.spec import Spec
from workbench.syntax.terms import (
    INDEX,
    MINUS_ONE,
    Term,
    add,
    argument,
    base_and_exponent,
    children,
    contains,
    factors,
    for_one,
    name_of,
    names,
    number,
    sub,
    tag,
)

_HUGE = Fraction(10) ** 400  # stands for infinity, and its reciprocal for an open end
_TINY = 1 / _HUGE
Bounds = tuple[Fraction, Fraction]
_ANY: Bounds = (-_HUGE, _HUGE)
_POSITIVE: Bounds = (_TINY, _HUGE)
_NONNEGATIVE: Bounds = (Fraction(0), _HUGE)
_COUNTS = {"order": 1, "end": 1, "inversions": 0, "cycles": 1}  # whole numbers of further systems, and their least
_FIXED: dict[str, Bounds] = {
    **dict.fromkeys(("exp", "pi", "multigamma", "besselk", "n", "erfc", "uppergamma", "lowerbeta"), _POSITIVE),
    **dict.fromkeys(("i", "size", "gain"), (Fraction(1), _HUGE)),
    **dict.fromkeys(("eq", "gt", "ge"), (Fraction(0), Fraction(1))),
    **dict.fromkeys(("sin", "cos", "erf", "sign"), (Fraction(-1), Fraction(1))),
    **{op: (Fraction(least), _HUGE) for op, least in _COUNTS.items()},
    "abs": _NONNEGATIVE,
    "expint": _POSITIVE,
}


class Signs:
    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self._known: dict[Term, Bounds] = {}

    def positive(self, term: Term) -> bool:
        return self.bounds(term)[0] > 0

    def nonnegative(self, term: Term) -> bool:
        return self.bounds(term)[0] >= 0

    def nonzero(self, term: Term) -> bool:
        return self.positive(term) or self.bounds(term)[1] < 0

    def semidefinite(self, term: Term) -> bool:
        """Whether a tidy matrix term is symmetric and positive semidefinite by its form."""
        match term:
            case ("add" | "inverse" | "datasum" | "hold", *_):
                return all(map(self.semidefinite, children(term)))
            case ("mul", *_):
                factor, word = scalar_part(term)
                is_square = rank_one(term) is not None or (len(word) == 1 and self.semidefinite(word[0]))
                return self.nonnegative(factor) and is_square
            case ("scatter", _, left, right):
                return left == right
            case ("diag", body):
                return self.nonnegative(body)
        return tag(term) in ("matrix", "eye", "shrunk", *MATRICES)

    def definite(self, term: Term) -> bool:
        """Whether it is a positive multiple of a variable, of its inverse, or of a positive diagonal."""
        factor, word = scalar_part(term)
        if len(word) != 1 or not self.positive(factor):
            return False
        match word[0]:
            case ("diag", body):
                return self.positive(body)
            case ("inverse", inner):
                return self.definite(inner)
        return tag(word[0]) in ("matrix", "eye")

    def whole(self, term: Term) -> bool:
        """A sum over the observations is not, since their weights may be fractional."""
        match term:
            case ("var" | "at", *_):
                domain = self.spec[name_of(term)].domain
                listed = domain.kind == "finite" and all(tag(v) == "num" and self.whole(v) for v in domain.values)
                return listed or domain.kind == "integer"
            case ("add" | "mul" | "sum" | "if", *_):
                return all(map(self.whole, children(term)))
            case ("num", _, denominator):
                return denominator == 1
        return tag(term) in ("i", "size", "eq", "gt", "ge", *_COUNTS)

    def is_count(self, term: Term) -> bool:
        """Whether it is whole if the weights of the observations are."""
        return self.whole(for_one(term)) and not contains(term, "datamax", "datamin")

    def bounds(self, term: Term) -> Bounds:
        if term not in self._known:
            self._known[term] = self._bounds(term)
        return self._known[term]

    def _bounds(self, term: Term) -> Bounds:
        op, value = tag(term), number(term)
        if value is not None or op in _FIXED:
            return _FIXED[op] if value is None else (value, value)
        match term:
            case ("var" | "at", *_):
                return self._declared(term)
            case ("det", matrix):
                return _POSITIVE if tag(matrix) == "matrix" else _ANY
            case ("scatter", _, left, right):
                return _NONNEGATIVE if left == right else _ANY
            case ("dot", left, right):
                form, *vector = factors(right)
                return _NONNEGATIVE if tuple(vector) == factors(left) and self.semidefinite(form) else _ANY
        parts = [self.bounds(child) for child in children(term)]
        lows, highs = [low for low, _ in parts], [high for _, high in parts]
        if op == "add":
            return sum(lows, Fraction(0)), sum(highs, Fraction(0))
        if op == "mul":
            return _product(parts)
        if op == "pow":
            return _power(parts[0], number(base_and_exponent(term)[1]))
        if op in ("max", "min"):
            return (max(lows), max(highs)) if op == "max" else (min(lows), min(highs))
        if op in ("hold", "datamax", "datamin", "if"):
            return min(lows[-2:]), max(highs[-2:])
        if op in ("sum", "datasum") and lows[0] >= 0:
            return _POSITIVE if op == "sum" and lows[0] > 0 and highs[1] <= lows[2] else _NONNEGATIVE
        if op == "besseli" and min(lows) >= 0:
            return _POSITIVE if lows[1] > 0 or highs[0] == 0 else _NONNEGATIVE
        if (op == "factorial" and lows[0] > -1) or (op == "rf" and lows[0] > 0 and lows[1] >= 0):
            return _POSITIVE
        if op in ("binomial", "ff") and lows[1] >= 0 and self.bounds(tidy(sub(*children(term))))[0] > -1:
            return _POSITIVE
        if op == "prod" and lows[0] >= 0:
            return _POSITIVE if lows[0] > 0 else _NONNEGATIVE
        return _POSITIVE if op in ("gamma", "beta", "lowergamma") and min(lows) > 0 else _ANY

    def _declared(self, term: Term) -> Bounds:
        variable = self.spec[name_of(term)]
        domain = variable.domain
        if variable.shape == "matrix":
            return _POSITIVE
        low, high = _ANY
        top = domain.high or domain.total
        if domain.low and variable.name not in names(domain.low):
            low = self.bounds(domain.low)[0] + _TINY * domain.low_open
        elif variable.initial and domain.low == ("at", variable.name, add(INDEX, MINUS_ONE)):  # it rises from there
            low = self.bounds(variable.initial)[0] + _TINY * domain.low_open
        if top and variable.name not in names(top):
            high = self.bounds(top)[1] - _TINY * (domain.high_open and not domain.total)
        if variable.initial and argument(term) != INDEX:
            before = self.bounds(variable.initial)
            return min(low, before[0]), max(high, before[1])
        return low, high


def _product(parts: list[Bounds]) -> Bounds:
    result = parts[0]
    for part in parts[1:]:
        corners = [a * b for a in result for b in part]
        result = min(corners), max(corners)
    return result


def _power(base: Bounds, exponent: Fraction | None) -> Bounds:
    if base[0] > 0:
        return _POSITIVE
    return _NONNEGATIVE if base[0] == 0 or (exponent is not None and exponent % 2 == 0) else _ANY
