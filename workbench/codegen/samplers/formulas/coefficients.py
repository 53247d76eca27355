"""Reads a log kernel as a weighted sum of functions of what is drawn."""

from collections.abc import Callable
from functools import reduce

from workbench.codegen.samplers.formulas import like_terms as n
from workbench.codegen.samplers.formulas.coordinates import cell
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.terms import ONE, ZERO, Term

Weights = dict[Term, Term]
_UNITS = (ONE, t.MINUS_ONE)


def by_function(term: Term, x: Term) -> Weights:
    """The weight of each function of x, with 1 for the constant. Squares are multiplied out."""
    match term:
        case _ if x not in t.walk(term):
            return {ONE: term}
        case ("add", *parts):
            return _gathered([pair for part in parts for pair in by_function(part, x).items()])
        case ("mul", *parts):
            own, constant = n.split(parts, lambda part: x in t.walk(part))
            weights = reduce(_times, (by_function(part, x) for part in own))
            return {function: n.mul(*constant, weight) for function, weight in weights.items()}
        case ("pow", ("add", *_) as base, n.TWO):
            return _times(by_function(base, x), by_function(base, x))
        case ("pow", ("mul", *parts), exponent) if t.number(exponent) and x in parts:
            weight = n.mul(*(part for part in parts if part != x))
            return {term: ONE} if x in t.walk(weight) else {t.power(x, exponent): t.power(("abs", weight), exponent)}
        case ("cos", angle) if by_function(angle, x).keys() == {ONE, x} and by_function(angle, x)[x] in _UNITS:
            shift, slope = by_function(angle, x)[ONE], by_function(angle, x)[x]
            return {("cos", x): ("cos", shift), ("sin", x): n.mul(t.MINUS_ONE, slope, ("sin", shift))}
        case ("if", condition, then, otherwise) if x not in t.walk(condition):
            first, second = by_function(then, x), by_function(otherwise, x)
            return {f: n.choice(condition, first.get(f, ZERO), second.get(f, ZERO)) for f in first | second}
    fold = p.as_fold(term)
    if fold and fold.kind == "sum_over" and x not in t.walk(t.add(*fold.limits)):
        fold = n.opened(fold)
        weights = by_function(fold.body, x)
        if not any(n.uses(function, fold.index) for function in weights):
            return {function: n.summed(fold._replace(body=weight)) for function, weight in weights.items()}
    return {term: ONE}


def _times(left: Weights, right: Weights) -> Weights:
    return _gathered([(n.mul(f, g), n.mul(a, b)) for f, a in left.items() for g, b in right.items()])


def _gathered(pairs: list[tuple[Term, Term]]) -> Weights:
    return {function: n.add(*(weight for f, weight in pairs if f == function)) for function, _ in pairs}


def slope(term: Term, name: str, of_feature: Callable[[Term], Term | None]) -> Term | None:
    """The derivative of a polynomial in some features of a variable, given theirs. None if it is no such polynomial."""

    def visit(part: Term) -> Term:
        if name not in p.names(part):
            return ZERO
        if (known := of_feature(part)) is not None:
            return known
        match part:
            case ("add", *parts):
                return n.add(*map(visit, parts))
            case ("mul", *parts):
                return n.add(*(n.mul(*parts[:k], visit(each), *parts[k + 1 :]) for k, each in enumerate(parts)))
            case ("pow", base, n.TWO):
                return n.mul(n.TWO, base, visit(base))
            case ("if", condition, then, otherwise) if name not in p.names(condition):
                return n.choice(condition, visit(then), visit(otherwise))
        if t.tag(part) == "whitened":
            return visit(_written_out(part))
        fold = p.as_fold(part)
        if not fold or fold.kind != "sum_over" or name in p.names(t.add(*fold.limits)):
            raise n.NoSampler("the kernel is no polynomial in the features")
        fold = n.opened(fold)
        return n.summed(fold._replace(body=visit(fold.body)))

    try:
        return n.tidy(visit(term))
    except n.NoSampler:
        return None


def _written_out(whitened: Term) -> Term:
    factor, vector = t.children(whitened)
    ([row], left), ([column], right) = n.entries_of(vector, 1), n.entries_of(vector, 1)
    return p.total(row, p.total(column, t.mul(left, cell(t.node("inverted", factor), row, column), right)))


def along(name: str, *places: Term) -> Callable[[Term], Term | None]:
    """The derivative of a variable's entries by the one whose last subscripts are these places."""

    def of_entry(term: Term) -> Term | None:
        found = p.as_item(term)
        return n.tidy(p.same(found.subscripts[-len(places) :], places)) if found and found.name == name else None

    return of_entry
