"""Tidying the terms of joint models, so that like parts meet and cancel."""

from collections.abc import Iterable
from functools import lru_cache, reduce

from workbench.algebra.like_parts import by_base, coefficient, opened_powers, power_of, weighted_sum, weights_of
from workbench.rules.joint.cases import new_block
from workbench.rules.joint.spelling import key_of, opened
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.well_formed import is_condition
from workbench.syntax.terms import Term

LONGEST_RISING = 4


@lru_cache(maxsize=1 << 15)
def tidy(term: Term) -> Term:
    if fold := p.as_fold(term):
        return _fold(fold.apart_from())
    match term:
        case ("if", condition, then, otherwise):
            return _choice(tidy(condition), then, otherwise)
        case ("dot" | "det" | "trace" | "sum" | "prod" | "multigamma", *_):
            return _of_vectors(term)
    match term := t.rebuild(term, tidy):
        case ("add", *parts):
            return _sum(parts)
        case ("mul", *parts):
            return _product(parts)
        case ("pow", _, _) | ("exp", _):
            return _product([term])
        case ("eq" | "gt" | "ge", left, right):
            return _comparison(t.tag(term), left, right)
        case ("log", t.ONE):
            return t.ZERO
        case ("log", ("exp", argument)):
            return argument
        case ("gamma", t.ONE | ("num", 2, 1)) | ("factorial", t.ZERO | t.ONE) | ("rf", _, t.ZERO):
            return t.ONE
        case ("block_size", ("index", plate, _) as block) if block == new_block(plate):
            return t.ONE
    return term


def _of_vectors(term: Term) -> Term:
    """Matrices do not commute, so only the subscripts are tidied."""
    return t.rebuild(term, tidy if p.as_item(term) else _of_vectors)


def bulk(term: Term) -> int:
    return len(t.walk(term))


def mentions(term: Term, part: Term) -> bool:
    return part in p.free_indices(term) if t.tag(part) == "index" else part in t.walk(term)


def as_gammas(term: Term) -> Term:
    """With factorials, rising factorials and beta functions written through the gamma function."""
    match term := t.rebuild(term, as_gammas):
        case ("factorial", count):
            return ("gamma", t.add(count, t.ONE))
        case ("rf", start, count):
            return t.div(("gamma", t.add(start, count)), ("gamma", start))
        case ("beta", a, b):
            return t.div(t.mul(("gamma", a), ("gamma", b)), ("gamma", t.add(a, b)))
    return term


def _sum(parts: Iterable[Term]) -> Term:
    return weighted_sum(weights_of(*parts, alike=key_of))


def _product(parts: Iterable[Term]) -> Term:
    opened_parts = opened_powers(parts, lambda inner, outer: _product([inner, outer]), positive_bases=True)
    scale, exponents = by_base(opened_parts, alike=key_of)
    powers = [(base, reduce(_sum_of_exponents, each)) for base, each in exponents.items()]
    if shorter := _with_a_gamma_ratio(powers):
        return _product([t.num(scale), *shorter])
    factors = [_power(base, exponent) for base, exponent in powers if exponent != t.ZERO]
    if not scale or not factors:
        return t.num(scale)
    if scale != 1 and len(factors) == 1 and t.tag(factors[0]) == "add":
        return _sum([t.mul(t.num(scale), factors[0])])
    return t.mul(t.num(scale), *factors)


def _sum_of_exponents(first: Term, second: Term) -> Term:
    plain = _sum([first, second])
    return min(plain, _sum(multiplied_out(plain)), key=bulk) if bulk(plain) < 200 else plain


def multiplied_out(formula: Term) -> list[Term]:
    """The summands of a formula, once its products and small powers of sums are multiplied out."""
    match formula:
        case ("add", *parts):
            return [each for part in parts for each in multiplied_out(part)]
        case ("mul", first, *others):
            rests = multiplied_out(t.mul(*others))
            return [_product([a, b]) for a in multiplied_out(first) for b in rests]
        case ("pow", ("add", *_) as base, ("num", count, 1)) if 1 < count < 5:
            return multiplied_out(t.node("mul", *[base] * count))
    return [formula]


def _power(base: Term, exponent: Term) -> Term:
    return base if is_condition(base) and (t.number(exponent) or 0) > 0 else power_of(base, exponent)


def _with_a_gamma_ratio(powers: list[tuple[Term, Term]]) -> list[Term] | None:
    """The same factors, with one ratio of gamma functions at nearby arguments multiplied out."""
    gammas = [(k, base, exponent) for k, (base, exponent) in enumerate(powers) if t.tag(base) == "gamma"]
    for (first, top, above), (second, bottom, below) in ((a, b) for a in gammas for b in gammas if a is not b):
        (high,), (low,) = t.children(top), t.children(bottom)
        if above != t.ZERO and _sum([above, below]) == t.ZERO:
            gap = _sum([high, t.neg(low)])
            steps = t.number(gap)
            if steps is not None and steps in range(1, LONGEST_RISING + 1):
                ratio = t.mul(*(_sum([low, t.num(step)]) for step in range(int(steps))))
            elif steps is None and is_condition(gap):
                ratio = t.if_else(gap, low, t.ONE)
            else:
                continue
            others = (t.power(*pair) for k, pair in enumerate(powers) if k not in (first, second))
            return [*others, t.power(ratio, above)]
    return None


def _choice(condition: Term, then: Term, otherwise: Term) -> Term:
    if condition in (t.ZERO, t.ONE):
        return tidy(then if condition == t.ONE else otherwise)
    then = tidy(p.put(then, dict.fromkeys(t.factors(condition), t.ONE)))
    otherwise = tidy(p.put(otherwise, {condition: t.ZERO}))
    if then == otherwise:
        return then
    if otherwise == t.ZERO and not any(t.tag(each) == "add" for found in p.items(then) for each in found.subscripts):
        must_guard = t.contains(condition, "gt", "ge") or _keeps_from_a_pole(condition, then)
        if then == t.ONE or not must_guard:
            return _product([condition, then])
    return t.if_else(condition, then, otherwise)


def _keeps_from_a_pole(condition: Term, then: Term) -> bool:
    """Whether the condition tests an entry against a number, and the branch has a log or a quotient of that entry."""
    equations = [t.children(part) for part in t.walk(condition) if t.tag(part) == "eq"]
    tested = {side for sides in equations for side in sides if p.as_item(side) and "num" in map(t.tag, sides)}
    risky = [part for part in t.walk(then) if t.tag(part) == "log" or (t.tag(part) == "pow" and _may_divide(part))]
    return any(not tested.isdisjoint(t.walk(t.children(part)[0])) for part in risky)


def _may_divide(power: Term) -> bool:
    return (t.number(t.base_and_exponent(power)[1]) or -1) < 0


def _comparison(kind: str, left: Term, right: Term) -> Term:
    for side, other in ((left, right), (right, left)):
        match side:
            case ("if", condition, then, otherwise) if kind == "eq":
                return _choice(condition, t.eq(then, other), t.eq(otherwise, other))
            case ("index", plate, _) if side == new_block(plate) and t.tag(other) != "if":
                return t.num(int(side == other))
    match t.summands(left):
        case (entry, ("num", _, _) as shift) if kind == "eq" and right == t.ZERO and p.as_item(entry):
            left, right = entry, t.neg(shift)
    gap = _sum(
        [left, t.neg(right), t.num(-(kind == "gt"))] if _is_whole(left) and _is_whole(right) else [left, t.neg(right)]
    )
    if (number := t.number(_sum([left, t.neg(right)]))) is not None:
        return t.num(int({"eq": number == 0, "gt": number > 0, "ge": number >= 0}[kind]))
    if kind != "eq" and _is_whole(gap) and _is_never_negative(gap):
        return t.ONE
    if _is_whole(gap) and _is_never_negative(_sum([t.neg(gap), t.MINUS_ONE])):
        return t.ZERO
    return t.node(kind, *(sorted((left, right), key=key_of) if kind == "eq" else (left, right)))


def _is_whole(term: Term) -> bool:
    """Whether it is a sum of whole multiples of indices and sizes."""
    pairs = map(coefficient, t.summands(term))
    return all(
        scale.denominator == 1 and (each == t.ONE or t.tag(each) in ("index", "extent")) for scale, each in pairs
    )


def _is_never_negative(gap: Term) -> bool:
    ends = {
        each: t.ONE if scale > 0 else p.extent(p.plate_of(each))
        for scale, each in map(coefficient, t.summands(gap))
        if t.tag(each) == "index"
    }
    least = list(map(coefficient, t.summands(tidy(t.replace(gap, ends)))))
    return all(scale > 0 for scale, each in least if each != t.ONE) and sum(scale for scale, _ in least) >= 0


def solved(condition: Term, index: Term) -> Term | None:
    """The value of the index at which an equality holds, if it is on one side alone, with a number added."""
    match condition:
        case ("eq", left, right):
            for side, other in ((left, right), (right, left)):
                shift = t.number(tidy(t.sub(side, index))) if mentions(side, index) else None
                if shift is not None and not mentions(other, index):
                    return tidy(t.sub(other, t.num(shift)))
    return None


def admitted(fold: p.Fold, element: Term) -> Term:
    """The condition that a sum or product has a term at this element."""
    ends = [t.ge(element, t.ONE), t.ge(p.extent(fold.plate), element)] if t.tag(element) in ("add", "num") else []
    return tidy(t.mul(p.at(fold.admits, fold.index, element), *ends))


def _fold(fold: p.Fold) -> Term:
    start, stop, *skipped = map(tidy, fold.limits)
    body = tidy(fold.body)
    for each in (part for part in t.walk(body) if t.tag(part) == "eq" and solved(part, fold.index) in skipped):
        body = tidy(p.put(body, {each: t.ZERO}))
    fold = p.Fold(fold.kind, fold.index, body, start, stop, tuple(dict.fromkeys(skipped)))
    if body == fold.neutral:
        return body
    if fold.kind == "sum_over":
        return _sum([_sum_of_a_product(fold._replace(body=part)) for part in t.summands(body)])
    for part in (part for part in t.walk(body) if t.tag(part) == "eq" and p.free_indices(part) <= p.free_indices(body)):
        element = solved(part, fold.index)
        if (
            element
            and t.tag(element) == "index"
            and not _is_empty_block(element)
            and tidy(p.put(body, {part: t.ZERO})) == t.ONE
        ):
            return tidy(t.if_else(admitted(fold, element), p.at(body, fold.index, element), t.ONE))
    if mentions(body, fold.index) or fold.skipped or not fold.is_whole:
        return fold.term
    return _product([t.power(body, stop)])


def _sum_of_a_product(fold: p.Fold) -> Term:
    outside = [factor for factor in t.factors(fold.body) if not mentions(factor, fold.index)]
    inside = t.mul(*(factor for factor in t.factors(fold.body) if mentions(factor, fold.index)))
    if outside and t.tag(inside) == "add":
        return _product([*outside, tidy(fold._replace(body=inside).term)])
    if inside == t.ONE and (fold.start, fold.stop) == (t.ONE, p.extent(fold.plate)) and len(fold.skipped) < 2:
        return _product([*outside, _sum([fold.stop, t.num(-len(fold.skipped))])])
    if inside == t.ONE and fold.start == t.num(2) and fold.stop == p.extent(fold.plate) and not fold.skipped:
        return _product([*outside, t.sub(fold.stop, t.ONE)])
    (outer, *inner), factors = opened(fold._replace(body=inside))
    for factor in factors if len(inner) < 3 else ():
        if (element := solved(factor, outer.index)) and not _is_empty_block(element):
            term = t.if_else(admitted(outer, element), p.at(t.mul(*factors), outer.index, element), t.ZERO)
            for each in reversed(inner):
                term = each._replace(body=term).term
            return _product([*outside, tidy(term)])
    return _product([*outside, fold._replace(body=inside).term])


def _is_empty_block(element: Term) -> bool:
    return t.tag(element) == "index" and element == new_block(p.plate_of(element))
