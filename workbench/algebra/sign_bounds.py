"""Cheap bounds on terms, from the declared domains. They choose between equal formulas, and may be loose."""

from fractions import Fraction

from workbench.algebra.collecting import MATRICES, rank_one, scalar_part, tidy
from workbench.syntax.spec import Spec
from workbench.syntax.terms import INDEX, MINUS_ONE, Term, add, children, factors, names, number, sub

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
        op = term[0]
        if op in ("add", "inverse", "datasum", "hold"):
            return all(map(self.semidefinite, term[1:]))
        if op == "mul":
            factor, word = scalar_part(term)
            return self.nonnegative(factor) and bool(rank_one(term) or (len(word) == 1 and self.semidefinite(word[0])))
        if op == "scatter":
            return term[2] == term[3]
        return self.nonnegative(term[1]) if op == "diag" else op in ("matrix", "eye", "shrunk", *MATRICES)

    def definite(self, term: Term) -> bool:
        """Whether it is a positive multiple of a variable, of its inverse, or of a positive diagonal."""
        factor, word = scalar_part(term)
        if len(word) != 1 or not self.positive(factor):
            return False
        op = word[0][0]
        return (
            self.positive(word[0][1])
            if op == "diag"
            else op in ("matrix", "eye") or (op == "inverse" and self.definite(word[0][1]))
        )

    def whole(self, term: Term) -> bool:
        if term[0] in ("var", "at"):
            return self.spec[term[1]].domain.kind == "integer"
        if term[0] in ("add", "mul", "sum", "datasum", "if"):
            return all(map(self.whole, children(term)))
        return term[0] in ("n", "i", "size", "eq", "gt", "ge", *_COUNTS) or (term[0] == "num" and term[2] == 1)

    def bounds(self, term: Term) -> Bounds:
        if term not in self._known:
            self._known[term] = self._bounds(term)
        return self._known[term]

    def _bounds(self, term: Term) -> Bounds:
        op, value = term[0], number(term)
        if value is not None or op in _FIXED:
            return _FIXED[op] if value is None else (value, value)
        if op in ("var", "at"):
            return self._declared(term)
        if op == "det":
            return _POSITIVE if term[1][0] == "matrix" else _ANY
        if op == "scatter":
            return _NONNEGATIVE if term[2] == term[3] else _ANY
        if op == "dot":
            form, *vector = factors(term[2])
            return _NONNEGATIVE if tuple(vector) == factors(term[1]) and self.semidefinite(form) else _ANY
        parts = [self.bounds(child) for child in children(term)]
        lows, highs = [low for low, _ in parts], [high for _, high in parts]
        if op == "add":
            return sum(lows, Fraction(0)), sum(highs, Fraction(0))
        if op == "mul":
            return _product(parts)
        if op == "pow":
            return _power(parts[0], number(term[2]))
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
        if op in ("binomial", "ff") and lows[1] >= 0 and self.bounds(tidy(sub(*term[1:])))[0] > -1:
            return _POSITIVE
        if op == "prod" and lows[0] >= 0:
            return _POSITIVE if lows[0] > 0 else _NONNEGATIVE
        return _POSITIVE if op in ("gamma", "beta", "lowergamma") and min(lows) > 0 else _ANY

    def _declared(self, term: Term) -> Bounds:
        variable = self.spec[term[1]]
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
        if variable.initial and term[2] != ("i",):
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
