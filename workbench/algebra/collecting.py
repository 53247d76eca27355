"""A light normal form to compute with: scalars taken out of matrix products, and coordinates preferred to vectors."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial
from itertools import pairwise

from workbench.algebra.like_parts import by_base, coefficient, is_whole_number, rational_power, weights_of
from workbench.algebra.term_parts import MATRICES, kind, rank_one, scalar_part, summands, tags, total
from workbench.syntax import terms as t
from workbench.syntax.terms import EYE, INDEX, MINUS_ONE, ONE, SIZE, ZERO, Term, has_index, names, num, number


@cache
def tidy(term: Term) -> Term:
    if t.tag(term) in ("num", "var", "matrix"):
        return term
    term = t.rebuild(term, tidy)
    rule = _RULES.get(t.tag(term))
    return rule(*t.children(term)) if rule else _folded(term)


@cache
def _order(term: Term) -> tuple[int, str]:
    text = repr(term)
    return text.count("(") - 2 * text.count("'at'"), text


def _add(*parts: Term) -> Term:
    found = weights_of(*parts)
    kept = sorted(found, key=lambda rest: (rest == ONE, _order(rest)))
    result = [_mul(num(found[rest]), rest) for rest in kept]
    merged = _merge_binders(result)
    return merged or (t.node("add", *result) if len(result) > 1 else result[0] if result else ZERO)


def _merge_binders(parts: list[Term]) -> Term | None:
    """Two columns, diagonals or sums over one range become one."""
    seen: dict[tuple[object, ...], tuple[int, Term]] = {}
    for position, part in enumerate(parts):
        scale, rest = coefficient(part)
        factor, word = (num(scale), (rest,)) if t.tag(rest) == "sum" else scalar_part(part)
        if len(word) != 1 or (tags(word) != ["sum"] and t.contains(factor, "sum", "dot", "trace")):
            continue
        binder = t.diag(ONE) if word[0] == EYE else word[0]
        if t.tag(binder) in ("column", "diag", "sum"):
            inside, *limits = t.children(binder)
            key, body = (t.tag(binder), *limits), t.mul(factor, inside)
            if key in seen:
                first, other = seen[key]
                others = [p for k, p in enumerate(parts) if k not in (first, position)]
                return _add(tidy(t.node(t.tag(binder), t.node("add", other, body), *limits)), *others)
            seen[key] = position, body
    return None


def _mul(*parts: Term) -> Term:
    factors = [factor for each in parts for factor in t.factors(each)]
    word = [factor for factor in factors if kind(factor) != "scalar"]
    constant, powers = by_base(t.base_and_exponent(factor) for factor in factors if kind(factor) == "scalar")
    if not constant:
        return ZERO
    scalars = [_pow(base, _add(*each) if len(each) > 1 else each[0]) for base, each in powers.items()]
    shorter = _shorten(word)
    if shorter is not None or any(t.tag(scalar) in ("num", "mul") for scalar in scalars):
        return _mul(num(constant), *scalars, *(word if shorter is None else shorter))
    return t.mul(num(constant), *sorted(scalars, key=_order), *word)


def _shorten(word: list[Term]) -> list[Term] | None:
    """One simplification of a product of vectors and matrices, if there is one."""
    for k, (left, right) in enumerate(pairwise(word)):
        if joined := _joined(left, right):
            return [*word[:k], joined, *word[k + 2 :]]
    kinds = [kind(factor) for factor in word]
    for k in range(len(word)):
        if kinds[k] == "row" and "column" in kinds[k:]:
            end = kinds.index("column", k) + 1
            if "row" not in kinds[k + 1 : end]:
                return [*word[:k], _dot(_transpose(word[k]), _mul(*word[k + 1 : end])), *word[end:]]
    return None


def _joined(left: Term, right: Term) -> Term | None:
    """The product of two neighbours, if it is simpler than they are."""
    if EYE in (left, right):
        return right if left == EYE else left
    if left == t.inverse(right) or right == t.inverse(left):
        return EYE
    if t.tag(left) == "diag" and t.tag(right) in ("diag", "column"):
        return tidy(t.node(t.tag(right), t.mul(t.argument(left), t.argument(right))))
    match _by_rank_one(left):
        case covariance, added, vector if vector == right:  # Sherman and Morrison
            return tidy(t.div(t.mul(covariance, right), _gain(covariance, added)))
    return None


def _by_rank_one(inverse: Term) -> tuple[Term, Term, Term] | None:
    """(S, c u u', u) if the matrix is (S^-1 + c u u')^-1, and S is a multiple of a variable or of its inverse."""
    match inverse:
        case ("shrunk", covariance, added) if outer := rank_one(added):
            return covariance, added, outer[1]
        case ("inverse", matrix) if len(parts := summands(matrix)) == 2:
            for rest, added in (parts, parts[::-1]):
                if (outer := rank_one(added)) and tags(scalar_part(rest)[1]) == ["matrix"]:
                    return _inverse(rest), added, outer[1]
    return None


def _pow(base: Term, exponent: Term) -> Term:
    if exponent == ZERO or base == ONE:
        return ONE if kind(base) == "scalar" else EYE
    if (value := rational_power(base, exponent)) is not None:
        return num(value)
    if is_whole_number(exponent) and exponent != ONE and kind(base) == "scalar":
        match base:
            case ("mul", *factors):
                return _mul(*(_pow(factor, exponent) for factor in factors))
            case ("pow", root, inner):
                return _pow(root, _mul(inner, exponent))
    return t.power(base, exponent)


def _sum(body: Term, start: Term, stop: Term) -> Term:
    if body == ZERO or not (has_index(body) or t.contains(body, "at")):
        count = _add(stop, t.neg(start), ONE)
        anchor, shift = t.offset(count) or (ZERO, -2)
        return _mul(count if anchor != ZERO and shift >= -1 else _folded(("max", count, ZERO)), body)
    scale, rest = coefficient(body)
    return _mul(num(scale), ("sum", rest, start, stop))


def _binder(op: str, body: Term) -> Term:
    outside = [factor for factor in t.factors(body) if not has_index(factor)]
    inside = t.mul(*(factor for factor in t.factors(body) if has_index(factor)))
    match inside:
        case ("entry", vector, ("i",)) if op == "column" and kind(vector) == "column":
            return _mul(*outside, vector)
    return _mul(*outside, EYE if op == "diag" and inside == ONE else t.node(op, inside))


def _entry(vector: Term, index: Term) -> Term:
    match vector:
        case ("add", *parts):
            return _add(*(_entry(part, index) for part in parts))
        case ("column" | "diag", body) if index == INDEX:
            return body
        case ("datasum", body):
            return _datasum(_entry(body, index))
    factor, word = scalar_part(vector)
    if word in ((), (EYE,)):
        return factor
    return t.entry(vector, index) if factor == ONE else _mul(factor, _entry(t.mul(*word), index))


def _transpose(term: Term) -> Term:
    if kind(term) == "scalar" or t.tag(term) in ("matrix", "diag", "eye", "shrunk", *MATRICES):
        return term
    is_matrix = kind(term) == "matrix"
    match term:
        case ("transpose", inner):
            return inner
        case ("mul", *factors):
            return _mul(*map(_transpose, reversed(factors)))
        case ("add", *parts) if kind(term) == "row":
            return _add(*map(_transpose, parts))
        case ("add" | "inverse" | "datasum", *_) if is_matrix:
            return tidy(t.rebuild(term, _transpose))
        case ("mean", weight, body) if is_matrix:
            return tidy(("mean", weight, _transpose(body)))
        case ("scatter", weight, left, right) if is_matrix:
            return ("scatter", weight, right, left)
    return t.transpose(term)


def _inverse(matrix: Term) -> Term:
    factor, word = scalar_part(matrix)
    if factor != ONE or not word:
        return _mul(_pow(factor, MINUS_ONE), *([_inverse(t.mul(*word))] if word else []))
    match matrix:
        case ("eye",):
            return EYE
        case ("inverse", inner):
            return inner
        case ("diag", body):
            return t.diag(_pow(body, MINUS_ONE))
        case ("shrunk", covariance, added):
            return _add(_inverse(covariance), added)
    return t.inverse(matrix)


def _dot(left: Term, right: Term) -> Term:
    (first, u), (second, v) = scalar_part(left), scalar_part(right)
    if not (u and v):
        return ZERO
    if tags(u) == tags(v) == ["column"]:
        return _mul(first, second, tidy(total(t.mul(*map(t.argument, (*u, *v))))))
    if len(u) > 1 and t.tag(u[0]) == "inverse" and u[1:] == v:
        u, v = v, u
    return _mul(first, second, t.dot(t.mul(*u), t.mul(*v)))


def _trace(matrix: Term) -> Term:
    factor, word = scalar_part(matrix)
    if not word:
        return factor
    if tags(word) in (["diag"], ["eye"]):
        return tidy(t.mul(factor, total(_entry(word[0], INDEX))))
    rows = [k for k, part in enumerate(word) if kind(part) == "row"]
    return _mul(factor, *word[rows[0] :], *word[: rows[0]]) if rows else _mul(factor, t.trace(t.mul(*word)))


def _det(matrix: Term) -> Term:
    factor, word = scalar_part(matrix)
    if not word or matrix == EYE:
        return factor
    if len(t.factors(matrix)) > 1 and all(kind(part) == "matrix" for part in word):
        return _mul(_pow(factor, SIZE), *map(_det, word))
    match matrix:
        case ("inverse", inner):
            return _pow(_det(inner), MINUS_ONE)
        case ("diag", body):
            return t.fold("prod", body)
        case ("shrunk", covariance, added):
            return _mul(_det(covariance), _pow(_gain(covariance, added), MINUS_ONE))
    if shrunk := _by_rank_one(t.inverse(matrix)):  # the matrix determinant lemma
        covariance, added, _ = shrunk
        return _mul(_det(_inverse(covariance)), _gain(covariance, added))
    return t.det(matrix)


def _gain(covariance: Term, precision: Term) -> Term:
    outer = rank_one(precision)
    if outer is None:
        return ("gain", covariance, precision)
    factor, vector = outer
    return _add(ONE, _mul(factor, _dot(vector, _mul(covariance, vector))))


def _if(condition: Term, first: Term, second: Term) -> Term:
    """What both cases add stands outside, where it can meet its like."""
    if first == second:
        return first
    shared = [part for part in summands(first) if part in summands(second) and names(part)]
    if number(condition) is not None or not shared:
        return _folded(("if", condition, first, second))
    first, second = (_add(case, t.neg(t.add(*shared))) for case in (first, second))
    return _add(*shared, ZERO if first == second == ZERO else ("if", condition, first, second))


def _datasum(body: Term) -> Term:
    scale, rest = coefficient(body)
    return _mul(num(scale), t.SAMPLE_SIZE if rest == ONE else ("datasum", rest))


def _folded(term: Term) -> Term:
    """A function's value, where its arguments make that a rational number."""
    match term:
        case ("if", condition, then, otherwise) if number(condition) is not None:
            return then if condition == ONE else otherwise
        case ("exp", ("log", inner)):
            return inner
    op, values = t.tag(term), [number(child) for child in t.children(term)]
    known = [value for value in values if value is not None]
    if not values or len(known) < len(values):
        return term
    if op in _EXACT:
        return num(_EXACT[op](*known))
    return _SPECIAL_VALUES.get((op, known[0]), term)


_EXACT: dict[str, Callable[..., Fraction | int]] = {
    "eq": lambda a, b: int(a == b),
    "gt": lambda a, b: int(a > b),
    "ge": lambda a, b: int(a >= b),
    "max": max,
    "min": min,
    "abs": abs,
    "hold": lambda a: a,
}
_SPECIAL_VALUES: dict[tuple[str, Fraction | int], Term] = {
    **dict.fromkeys([("log", 1), ("loggamma", 1), ("loggamma", 2), ("sin", 0)], ZERO),
    **dict.fromkeys([("exp", 0), ("cos", 0), ("gamma", 1), ("factorial", 0), ("factorial", 1)], ONE),
}
_RULES: dict[str, Callable[..., Term]] = {
    "add": _add,
    "mul": _mul,
    "pow": _pow,
    "sum": _sum,
    "column": partial(_binder, "column"),
    "diag": partial(_binder, "diag"),
    "entry": _entry,
    "transpose": _transpose,
    "inverse": _inverse,
    "dot": _dot,
    "trace": _trace,
    "det": _det,
    "gain": _gain,
    "if": _if,
    "datasum": _datasum,
}
