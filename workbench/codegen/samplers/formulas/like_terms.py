"""A light normal form for plated terms: like terms collected, and sums without what can be taken out of them.

The samplers add these nodes to the language's. An array is a sum in name only, which binds its indices.

    ("label", plate, item)          an entry that is an element of a plate
    ("array_of", sum)               the vector or the matrix whose entries are the terms of a sum over coordinates
    ("factor", array)               the Cholesky factor of a matrix;  ("inverted", factor) is the matrix's inverse
    ("cell_of", inverted, i, j)     an entry of that;  ("log_det", factor) is the log of the determinant
    ("whitened", factor, array)     v' A^-1 v
    ("mean", sum, count)            their ratio, or 0 for a count of 0
    ("deviations", u, v)            in a sum over a group: (u - mean of u) * (v - mean of v)
    ("log_rising", x, steps)        log |x (x + 1) ... (x + steps - 1)|
    ("log_of_sum", u, v)            log(exp(u) + exp(v))
    ("log_normal_tail", x)          the log of the chance that a standard normal exceeds x
"""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from itertools import chain, count
from typing import cast

from workbench.algebra.like_parts import Power, by_base, coefficient, is_whole_number, rational_power, weights_of
from workbench.codegen.samplers.eligibility import NoSampler as NoSampler
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.terms import ONE, ZERO, Term

TWO, IMPOSSIBLE = t.num(2), t.log(ZERO)
_RELATIONS = {"eq": Fraction.__eq__, "gt": Fraction.__gt__, "ge": Fraction.__ge__}
_FIRST_BOUND = -10  # bound indices count down from here, by the height of their sums
_serials = count(10**9)


def new_index(plate: str) -> Term:
    return p.index(plate, next(_serials))


def uses(term: Term, *indices: Term) -> bool:
    return not p.free_indices(term).isdisjoint(indices)


def plate_of_element(term: Term) -> str:
    """The plate of an index or a label, and "" for any other term."""
    return cast("tuple[str, str]", term)[1] if t.tag(term) in ("index", "label") else ""


def label(plate: str, item: Term) -> Term:
    return cast("Term", ("label", plate, item))


def is_condition(term: Term) -> bool:
    return t.tag(term) in _RELATIONS


def negated(condition: Term) -> Term:
    match condition:
        case ("eq", t.ZERO, inner) if is_condition(inner):
            return inner
    return t.eq(ZERO, condition)


def split(parts: Iterable[Term], test: Callable[[Term], object]) -> tuple[list[Term], list[Term]]:
    """The parts that pass a test, and the others."""
    marked = [(part, test(part)) for part in parts]
    return [part for part, passes in marked if passes], [part for part, passes in marked if not passes]


def with_and_without(total: Term, name: str) -> tuple[list[Term], list[Term]]:
    """The terms of a sum that mention a variable, and the others."""
    return split(t.summands(total), lambda part: name in p.names(part))


def _order(term: Term) -> tuple[bool, str]:
    return t.number(term) is None, repr(coefficient(term)[1])


def add(*parts: Term) -> Term:
    weights = weights_of(*parts)
    others = [rest for rest in weights if rest != ONE]
    if len(others) == 1 and is_condition(others[0]) and weights == {ONE: 1, others[0]: -1}:
        return negated(others[0])
    return t.add(*sorted((t.mul(t.num(weight), rest) for rest, weight in weights.items()), key=_order))


def mul(*parts: Term) -> Term:
    weight, powers = by_base(map(_whole_power, chain.from_iterable(map(t.factors, parts))))
    rest = [power(base, t.add(*each)) for base, each in powers.items() if t.add(*each) != ZERO]
    if not weight or any(is_condition(base) and negated(base) in powers for base in powers):
        return ZERO
    if len(rest) == 1 and t.tag(rest[0]) == "add" and weight != 1:
        return add(*(mul(t.num(weight), part) for part in t.summands(rest[0])))
    return t.mul(t.num(weight), *sorted(rest, key=_order))


def _whole_power(factor: Term) -> Power:
    """Other powers are not collected, so that each keeps the logarithm that it had."""
    base, exponent = t.base_and_exponent(factor)
    return (base, exponent) if is_whole_number(exponent) else (factor, ONE)


def sub(left: Term, right: Term) -> Term:
    return add(left, mul(t.MINUS_ONE, right))


def power(base: Term, exponent: Term) -> Term:
    value, times = rational_power(base, exponent), t.number(exponent)
    if times is None or times.denominator != 1:
        return t.power(base, exponent)
    if times == 0:
        return ONE
    match base:
        case _ if value is not None:
            return t.num(value)
        case _ if is_condition(base) and times > 0:
            return base
        case ("mul", *parts):
            return mul(*(power(part, exponent) for part in parts))
        case ("pow", inner, ("num", inner_times, 1)):
            return power(inner, t.num(inner_times * times))
    return t.power(base, exponent)


def compare(relation: str, left: Term, right: Term) -> Term:
    if relation == "eq":
        left, right = sorted((left, right), key=_order)
        match left, right:
            case (t.ZERO, ("eq", t.ZERO, inner)) if is_condition(inner):
                return inner
    gap = t.number(add(left, *(mul(t.MINUS_ONE, part) for part in t.summands(right))))
    if gap is not None:
        return t.num(int(_RELATIONS[relation](gap, Fraction(0))))
    return t.node(relation, left, right)


def choice(condition: Term, then: Term, otherwise: Term) -> Term:
    if condition in (ZERO, ONE) or then == otherwise:
        return otherwise if condition == ZERO else then
    if all(map(is_condition, t.factors(condition))) and otherwise == ZERO:
        return mul(condition, then)
    if is_condition(condition) and then == ZERO and not t.contains(otherwise, "log"):
        return mul(negated(condition), otherwise)
    return t.if_else(condition, then, otherwise)


def _built(term: Term) -> Term:
    """A node whose children are in normal form, in normal form."""
    match term:
        case ("add", *parts):
            return add(*parts)
        case ("mul", *parts):
            return mul(*parts)
        case ("pow", base, exponent):
            return power(base, exponent)
        case ("eq" | "gt" | "ge" as relation, left, right):
            return compare(relation, left, right)
        case ("if", condition, then, otherwise):
            return choice(condition, then, otherwise)
        case ("log", t.ONE) | ("loggamma", ("num", 1 | 2, 1)):
            return ZERO
        case ("exp", t.ZERO):
            return ONE
    if t.tag(term) in ("deviations", "cell_of"):  # which are symmetric in their last two parts
        *others, first, second = t.children(term)
        return t.node(t.tag(term), *others, *sorted((first, second), key=_order))
    return term


def opened(fold: p.Fold) -> p.Fold:
    """The fold with an index that occurs nowhere else."""
    return p.renamed(fold, new_index(fold.plate))


def closed(fold: p.Fold) -> Term:
    """An opened fold with the index that its height gives it, so that equal sums are the same term."""
    numbers = [_number_of(part) for part in t.walk(fold.body) if t.tag(part) == "index"]
    index = p.index(fold.plate, min([_FIRST_BOUND, *(number - 1 for number in numbers)]))
    return fold._replace(index=index, body=t.bottom_up(t.replace(fold.body, {fold.index: index}), _built)).term


def _number_of(index: Term) -> int:
    return cast("tuple[str, str, int]", index)[2]


def over(index: Term, body: Term) -> p.Fold:
    return p.Fold("sum_over", index, body, ONE, p.extent(p.plate_of(index)))


def array_of(indices: Iterable[Term], entry: Term) -> Term:
    for index in reversed(list(indices)):
        entry = closed(over(index, entry))
    return t.node("array_of", entry)


def entries_of(array: Term, axes: int) -> tuple[list[Term], Term]:
    """New indices for an array, and its entry at them."""
    entry, indices = t.argument(array), list[Term]()
    for _ in range(axes):
        fold = p.as_fold(entry)
        assert fold is not None
        fold = opened(fold)
        entry, indices = fold.body, [*indices, fold.index]
    return indices, entry


def summed(fold: p.Fold) -> Term:
    """An opened sum, term by term, with constant factors in front, and the index solved for where it can be."""
    if fold.kind == "prod_over":
        return closed(fold)
    return add(*(_one_sum(fold, part) for part in t.summands(fold.body) if part != ZERO))


def _one_sum(fold: p.Fold, body: Term) -> Term:
    inside, outside = split(t.factors(body), lambda factor: uses(factor, fold.index))
    for factor in inside:
        rest = mul(*(other for other in inside if other != factor))
        if (element := _solution(factor, fold.index)) is not None:
            is_element = plate_of_element(element) == fold.plate
            within = [] if is_element else [t.ge(fold.index, ONE), t.ge(p.extent(fold.plate), fold.index)]
            return mul(*outside, put(t.mul(fold.admits, *within, rest), {fold.index: element}))
        left_out = _solution(negated(factor), fold.index) if is_condition(factor) else None
        if left_out is not None and t.tag(left_out) == "index":
            skipped = tuple(dict.fromkeys((*fold.skipped, left_out)))
            return mul(*outside, summed(fold._replace(body=rest, skipped=skipped)))
    if len(inside) == 1 and t.tag(inside[0]) == "add":
        return mul(*outside, summed(fold._replace(body=inside[0])))
    if not inside and fold.is_whole:
        return mul(*outside, fold.stop)
    if not inside and not fold.skipped:
        return mul(*outside, ("max", ZERO, add(sub(fold.stop, fold.start), ONE)))
    return mul(*outside, closed(fold._replace(body=mul(*inside))))


def _solution(condition: Term, index: Term) -> Term | None:
    """The element at which an equality holds, if the index is compared with another one, or with a shifted one."""
    match condition:
        case ("eq", left, right):
            for own, other in ((left, right), (right, left)):
                shift = t.number(sub(own, index))
                parts = t.summands(other)
                is_whole = all(t.tag(part) in ("index", "extent") or is_whole_number(part) for part in parts)
                is_whole = is_whole or t.tag(other) == "label"
                if shift is not None and shift.denominator == 1 and not uses(other, index) and is_whole:
                    return sub(other, t.num(shift))
    return None


def mapped(term: Term, visit: Callable[[Term], Term], close: Callable[[p.Fold], Term] = summed) -> Term:
    """The same node over visited children, in normal form. A sum is opened first, and handed to `close`."""
    if fold := p.as_fold(term):
        fold = opened(fold)
        start, stop, *skipped = map(visit, fold.limits)
        return close(p.Fold(fold.kind, fold.index, visit(fold.body), start, stop, tuple(skipped)))
    if t.tag(term) in ("factor", "whitened") and t.tag(t.children(term)[-1]) == "array_of":
        *factor, array = t.children(term)
        indices, entry = entries_of(array, 1 if factor else 2)
        return t.node(t.tag(term), *map(visit, factor), array_of(indices, visit(entry)))
    return _built(t.rebuild(term, visit))


def tidy(term: Term) -> Term:
    return mapped(term, tidy)


def put(term: Term, table: Mapping[Term, Term]) -> Term:
    return tidy(p.put(term, table))
