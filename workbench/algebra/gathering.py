"""The kernel's normal form, gathered again: x**a/x as x**(a - 1), a peeled sum as one sum. The value is unchanged."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache

from workbench.algebra.like_parts import (
    Power,
    Weights,
    by_base,
    is_whole_number,
    opened_powers,
    power_of,
    weighted_sum,
    weights_of,
)
from workbench.syntax import terms as t
from workbench.syntax.operators import Fold
from workbench.syntax.terms import Term

_ARRAYS = ("matrix", "column", "diag", "eye", "inverse", "transpose")


@cache
def gathered(term: Term) -> Term:
    """Gather one node, whose children are gathered already."""
    match term:
        case ("add", *parts):
            return total(*parts)
        case ("mul", ("num", -1, 1), ("add", *_) as inner) if all(c < 0 for c in summands(inner).values()):
            return total(term)
        case ("mul", *parts) if any(t.eq(part, t.ZERO) in parts for part in parts):
            return t.ZERO
        case ("mul", *_) | ("pow", _, _):
            return product(term)
        case ("eq" | "gt" | "ge" as op, ("add", *_) as gap, ("num", 0, 1)):
            gaps = summands(gap)
            halves = [{part: sign * c for part, c in gaps.items() if sign * c > 0} for sign in (1, -1)]
            return t.node(op, *map(weighted_sum, halves))
        case ("eq", ("ne", left, right), ("num", 0, 1)):
            return t.eq(left, right)
        case ("eq", ("mul", ("num", -1, 1), ("ne", left, right)), ("num", 0, 1)):
            return t.eq(left, right)
        case (
            ("exp", ("num", 0, 1))
            | ("ff" | "rf", _, ("num", 0, 1))
            | ("gamma", ("num", 1 | 2, 1))
            | ("prod", ("num", 1, 1), _, _)
        ):
            return t.ONE
        case ("sum", ("num", _, _) as constant, first, last):
            return product(constant, total(last, t.neg(first), t.ONE))
        case ("datasum", ("num", _, _) as constant):
            return product(constant, t.SAMPLE_SIZE)
    return term


def is_array(term: Term) -> bool:
    """Whether the value is a vector or a matrix."""
    return any(map(is_array, t.children(term))) if t.tag(term) in ("add", "mul", "datasum") else t.tag(term) in _ARRAYS


def picked(term: Term, tag: str) -> tuple[list[Term], list[Term]]:
    """The factors of a term that have this tag, and the others."""
    parts = t.factors(term)
    return [part for part in parts if t.tag(part) == tag], [part for part in parts if t.tag(part) != tag]


def summands(*terms: Term) -> Weights:
    """A sum as a weight for each of its terms, whose factors are put in a reader's order."""
    ordered = (
        t.mul(t.num(weight), rest if is_array(rest) else t.mul(*sorted(t.factors(rest), key=_order)))
        for rest, weight in weights_of(*terms).items()
    )
    return weights_of(*ordered)


def _order(factor: Term) -> tuple[bool, bool, str]:
    return t.tag(factor) in ("eq", "ne", "log"), bool(t.names(factor)), str(sorted(t.names(factor))) + repr(factor)


def total(*terms: Term) -> Term:
    """The sum, gathered in whichever of two orders gives the shorter term."""
    parts = summands(*terms)
    ways = _one_sum_a_range(_unpeeled(parts)), _unpeeled(_one_sum_a_range(parts))
    return min((weighted_sum(_complements(way)) for way in ways), key=lambda way: len(list(t.walk(way))))


def without(parts: Weights, some: Weights, times: Fraction) -> Weights | None:
    """What is left of a sum that contains `times` the terms of another."""
    if not some or any(parts.get(part) != times * c for part, c in some.items()):
        return None
    return {part: c for part, c in parts.items() if part not in some}


def _unpeeled(parts: Weights) -> Weights:
    """A sum over positions takes back the terms next to its ends."""
    for key, weight in parts.items():
        for wider, end_term in _widened(key, "sum"):
            left = without(parts, summands(key, end_term), weight)
            if left is not None:
                return _unpeeled(summands(weighted_sum(left), t.mul(t.num(weight), wider)))
    return parts


def _widened(term: Term, fold: Fold) -> Iterator[tuple[Term, Term]]:
    """If the term is such a fold: the fold with one more position at either end, and its body at that position."""
    if t.tag(term) == fold:
        body, first, last = t.children(term)
        before, after = t.add(first, t.MINUS_ONE), t.add(last, t.ONE)
        yield t.fold(fold, body, first, after), at(body, after)
        yield t.fold(fold, body, before, last), at(body, before)


def at(body: Term, position: Term) -> Term:
    return t.bottom_up(t.at_index(body, position), gathered)


def _one_sum_a_range(parts: Weights) -> Weights:
    """Sums over the same positions become one."""
    bodies: dict[tuple[Term, Term], dict[Term, Term]] = {}
    for key, weight in parts.items():
        sums, others = picked(key, "sum")
        if len(sums) == 1 and all(t.tag(factor) == "var" for factor in others):
            body, first, last = t.children(sums[0])
            bodies.setdefault((first, last), {})[key] = product(t.num(weight), *others, body)
    for (first, last), group in bodies.items():
        if len(group) > 1:
            rest = {key: weight for key, weight in parts.items() if key not in group}
            numbers, others = picked(_factored(summands(*group.values())), "num")
            parts = summands(weighted_sum(rest), t.mul(*numbers, t.fold("sum", t.mul(*others), first, last)))
    return parts


def _factored(parts: Weights) -> Term:
    """With the factors of every term in front."""
    common = [f for f in t.factors(next(iter(parts), t.ONE)) if all(t.factors(part).count(f) == 1 for part in parts)]
    rest = (t.mul(t.num(c), *(f for f in t.factors(part) if f not in common)) for part, c in parts.items())
    return product(*common, total(*rest))


def _complements(parts: Weights) -> Weights:
    """1 - [a = b] is [a != b], and n less a count is the opposite count."""
    for key, weight in parts.items():
        match key:
            case ("datasum", ("eq", a, b)):
                whole, opposite = t.SAMPLE_SIZE, t.datasum(("ne", a, b))
            case ("eq", a, b):
                whole, opposite = t.ONE, t.node("ne", a, b)
            case _:
                continue
        left = without(parts, {key: Fraction(1), whole: Fraction(-1)}, weight)
        if left is not None:
            return left | {opposite: -weight}
    return parts


def product(*terms: Term) -> Term:
    """The product, with one power of each base. Vectors and matrices come last, in their order."""
    scalars: list[Power] = []
    arrays: list[Term] = []
    signs: list[Term] = []
    for base, exponent in opened_powers(terms, lambda inner, outer: total(t.mul(outer, inner))):
        if is_array(base):
            arrays.append(t.power(base, exponent))
        elif t.tag(base) == "prod" and is_whole_number(exponent):
            body, first, last = t.children(base)
            signs.append(base if exponent == t.ONE else t.fold("prod", product(t.power(body, exponent)), first, last))
        else:
            scalars.append((base, exponent))
    number, exponents = by_base(scalars)
    if not number:
        return t.ZERO
    powers = {base: total(*each) if len(each) > 1 else each[0] for base, each in exponents.items()}
    number, powers = _constants(number, powers)
    factors = [power_of(base, exponent) for base, exponent in powers.items() if exponent != t.ZERO]
    return t.mul(t.num(number), *_unpeeled_products(_one_product_a_range(factors + signs)), *arrays)


def _one_product_a_range(factors: list[Term]) -> list[Term]:
    """Products over the same positions become one."""
    bodies: dict[tuple[Term, Term], list[Term]] = {}
    joined: list[Term] = []
    for factor in factors:
        match factor:
            case ("prod", body, first, last):
                bodies.setdefault((first, last), []).append(body)
            case _:
                joined.append(factor)
    for (first, last), group in bodies.items():
        joined.append(gathered(t.fold("prod", product(*group) if len(group) > 1 else group[0], first, last)))
    return [factor for factor in joined if factor != t.ONE]


def _constants(number: Fraction, powers: dict[Term, Term]) -> tuple[Fraction, dict[Term, Term]]:
    """sqrt(2)/(2*sqrt(pi)) is (2*pi)**(-1/2)."""
    two, pi = t.num(2), t.PI
    if two in powers and pi in powers:
        gap = t.number(total(powers[two], t.neg(powers[pi])))
        if gap is not None and gap.denominator == 1 and abs(gap) < 9:
            rest = {base: exponent for base, exponent in powers.items() if base not in (two, pi)}
            return number * Fraction(2) ** int(gap), {t.mul(two, pi): powers[pi]} | rest
    return number, powers


def _unpeeled_products(factors: list[Term]) -> list[Term]:
    """A product over positions takes back the factors next to its ends."""
    for factor in factors:
        for wider, end_factor in _widened(factor, "prod"):
            peeled = [factor, *t.factors(end_factor)]
            if all(factors.count(part) == peeled.count(part) for part in peeled):
                return _unpeeled_products([*(part for part in factors if part not in peeled), wider])
    return factors
