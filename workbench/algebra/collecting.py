"""A light normal form for terms: like terms collected, scalars taken out of matrix products, coordinates preferred.

The code generator adds these terms to the language's:

    ("hold", t)                 t, kept in one piece because it is a difference that must be taken first
    ("mean", w, u)              the mean of u over the observations, with weight w
    ("scatter", w, u, v)        the sum over the observations of w (u - mean)(v - mean)'
    ("shrunk", S, P)            (S^-1 + P)^-1;  ("gain", S, P) is det(I + S P)
    ("at", name, index, t)      a subscript of the vector whose coordinate i is t, with the start of `name`
    ("call", routine, ...)      a support routine;  ("kernel", t, symbols...) is t as a function
"""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cache

from workbench.syntax import terms as t
from workbench.syntax.terms import INDEX, MINUS_ONE, ONE, SIZE, ZERO, Term, has_index, names, num, number

EYE: Term = ("eye",)
HALF = num(Fraction(1, 2))
MATRICES = ("gram",)  # the positive definite matrices that further systems add
OVER_ROWS = (*t.OVER_DATA, "mean", "scatter")
_PRODUCT_KINDS = {("matrix", "column"): "column", ("column", "row"): "matrix", ("row", "column"): "scalar"}


@cache
def kind(term: Term) -> str:
    """One of scalar, column, row and matrix."""
    op = term[0]
    if op in ("column", "diag", "matrix", "eye", "shrunk", *MATRICES):
        return "column" if op == "column" else "matrix"
    if op in ("inverse", "hold", "datasum", "mean"):
        return kind(term[-1])
    if op == "transpose":
        return {"column": "row", "row": "column"}.get(kind(term[1]), kind(term[1]))
    if op == "scatter":
        return "matrix" if kind(term[3]) == "column" else kind(term[2])
    result = "scalar"
    for other in map(kind, term[1:] if op in ("add", "mul") else ()):
        if "scalar" in (result, other):
            result = other if result == "scalar" else result
        elif op == "mul":
            result = _PRODUCT_KINDS.get((result, other), result)
    return result


def summands(term: Term) -> tuple[Term, ...]:
    return term[1:] if term[0] == "add" else () if term == ZERO else (term,)


def coefficient(term: Term) -> tuple[Fraction, Term]:
    """A tidy term as a number times the rest."""
    first, *rest = t.factors(term)
    value = number(first)
    return (Fraction(1), term) if value is None else (value, t.mul(*rest))


def scalar_part(term: Term) -> tuple[Term, tuple[Term, ...]]:
    """A product as its scalar factors, and its word of vectors and matrices."""
    parts = t.factors(term)
    return t.mul(*(p for p in parts if kind(p) == "scalar")), tuple(p for p in parts if kind(p) != "scalar")


def mentions(term: Term, variables: Iterable[str]) -> bool:
    return not names(term).isdisjoint(variables)


def contains(term: Term, ops: Iterable[str]) -> bool:
    return not _operators(term).isdisjoint(ops)


@cache
def _operators(term: Term) -> frozenset[str]:
    return frozenset([term[0]]).union(*map(_operators, t.children(term)))


def substitute(term: Term, values: Mapping[str, Term]) -> Term:
    """Put formulas for variables; a vector's formula is its coordinate i."""
    if not mentions(term, values):
        return term
    if term[0] in ("var", "matrix"):
        return values[term[1]]
    if term[0] == "at" and len(term) == 3:
        value = values[term[1]]
        if kind(value) == "matrix":
            return ("entry", value, term[2])
        return value if term[2] == INDEX or not has_index(value) else (*term, ("column", value))
    return t.rebuild(term, lambda child: substitute(child, values))


def replace_free(term: Term, old: Term, new: Term) -> Term:
    """Replace a subterm, but not where a binder gives its i another meaning."""
    if term == old or (term[0] in t.BINDERS and has_index(old)):
        return new if term == old else term
    return t.rebuild(term, lambda child: replace_free(child, old, new))


def total(body: Term, start: int = 1) -> Term:
    return ("sum", body, num(start), SIZE)


@cache
def tidy(term: Term) -> Term:
    if term[0] in ("num", "var", "matrix"):
        return term
    term = t.rebuild(term, tidy)
    rule = _RULES.get(term[0])
    return rule(*term[1:]) if rule else _folded(term)


@cache
def _order(term: Term) -> tuple[int, str]:
    text = repr(term)
    return text.count("(") - 2 * text.count("'at'"), text


def _add(*parts: Term) -> Term:
    found: dict[Term, Fraction] = {}
    waiting = [(Fraction(1), part) for part in parts]
    while waiting:
        outer, part = waiting.pop()
        inner, rest = coefficient(part)
        if rest[0] == "add":
            waiting += [(outer * inner, piece) for piece in rest[1:]]
        else:
            found[rest] = found.get(rest, 0) + outer * inner
    kept = sorted((rest for rest in found if found[rest]), key=lambda rest: (rest == ONE, _order(rest)))
    result = [_mul(num(found[rest]), rest) for rest in kept]
    merged = _merge_binders(result)
    return merged or (("add", *result) if len(result) > 1 else result[0] if result else ZERO)


def _merge_binders(parts: list[Term]) -> Term | None:
    """Two columns, diagonals or sums over one range become one."""
    seen: dict[Term, tuple[int, Term]] = {}
    for position, part in enumerate(parts):
        scale, rest = coefficient(part)
        factor, word = (num(scale), (rest,)) if rest[0] == "sum" else scalar_part(part)
        if len(word) != 1 or (word[0][0] != "sum" and contains(factor, ("sum", "dot", "trace"))):
            continue
        binder = ("diag", ONE) if word[0] == EYE else word[0]
        if binder[0] in ("column", "diag", "sum"):
            key, body = (binder[0], *binder[2:]), t.mul(factor, binder[1])
            if key in seen:
                first, other = seen[key]
                others = [p for k, p in enumerate(parts) if k not in (first, position)]
                return _add(tidy((key[0], ("add", other, body), *key[1:])), *others)
            seen[key] = position, body
    return None


def _mul(*parts: Term) -> Term:
    constant, powers, word = Fraction(1), dict[Term, list[Term]](), list[Term]()
    for part in (factor for each in parts for factor in t.factors(each)):
        if part[0] == "num":
            constant *= Fraction(part[1], part[2])
        elif kind(part) == "scalar":
            base, exponent = part[1:] if part[0] == "pow" else (part, ONE)
            powers.setdefault(base, []).append(exponent)
        else:
            word.append(part)
    if not constant:
        return ZERO
    scalars = [_pow(base, _add(*each) if len(each) > 1 else each[0]) for base, each in powers.items()]
    shorter = _shorten(word)
    if shorter is not None or any(scalar[0] in ("num", "mul") for scalar in scalars):
        return _mul(num(constant), *scalars, *(word if shorter is None else shorter))
    return t.mul(num(constant), *sorted(scalars, key=_order), *word)


def _shorten(word: list[Term]) -> list[Term] | None:
    """One simplification of a product of vectors and matrices, if there is one."""
    for k, (left, right) in enumerate(zip(word, word[1:], strict=False)):
        joined = None
        if EYE in (left, right):
            joined = right if left == EYE else left
        elif left == ("inverse", right) or right == ("inverse", left):
            joined = EYE
        elif left[0] == "diag" and right[0] in ("diag", "column"):
            joined = tidy((right[0], t.mul(left[1], right[1])))
        elif (shrunk := _by_rank_one(left)) and shrunk[2] == right:  # Sherman and Morrison
            joined = tidy(t.div(t.mul(shrunk[0], right), _gain(*shrunk[:2])))
        if joined:
            return [*word[:k], joined, *word[k + 2 :]]
    kinds = [kind(factor) for factor in word]
    for k in range(len(word)):
        if kinds[k] == "row" and "column" in kinds[k:]:
            end = kinds.index("column", k) + 1
            if "row" not in kinds[k + 1 : end]:
                return [*word[:k], _dot(_transpose(word[k]), _mul(*word[k + 1 : end])), *word[end:]]
    return None


def _by_rank_one(inverse: Term) -> tuple[Term, Term, Term] | None:
    """(S, c u u', u) if the matrix is (S^-1 + c u u')^-1, and S is a multiple of a variable or of its inverse."""
    if inverse[0] == "shrunk":
        return (outer := rank_one(inverse[2])) and (inverse[1], inverse[2], outer[1])
    parts = summands(inverse[1]) if inverse[0] == "inverse" else ()
    for rest, part in (parts, parts[::-1]) if len(parts) == 2 else ():
        if (outer := rank_one(part)) and [factor[0] for factor in scalar_part(rest)[1]] == ["matrix"]:
            return _inverse(rest), part, outer[1]
    return None


def rank_one(matrix: Term) -> tuple[Term, Term] | None:
    """(c, u) if the matrix is c u u'."""
    factor, word = scalar_part(matrix)
    return (factor, word[0]) if len(word) == 2 and word[1] == ("transpose", word[0]) else None


def _pow(base: Term, exponent: Term) -> Term:
    value, order = number(base), number(exponent)
    if exponent == ZERO or base == ONE:
        return ONE if kind(base) == "scalar" else EYE
    if order is not None and order.denominator == 1 and order != 1 and kind(base) == "scalar":
        if value is not None and (value or order > 0) and abs(order) < 100:
            return num(value ** int(order))
        if base[0] == "mul":
            return _mul(*(_pow(factor, exponent) for factor in base[1:]))
        if base[0] == "pow":
            return _pow(base[1], _mul(base[2], exponent))
    return t.power(base, exponent)


def _sum(body: Term, start: Term, stop: Term) -> Term:
    if body == ZERO or not (has_index(body) or contains(body, ("at",))):
        count = _add(stop, t.neg(start), ONE)
        anchor, shift = t.offset(count) or (ZERO, -2)
        return _mul(count if anchor != ZERO and shift >= -1 else _folded(("max", count, ZERO)), body)
    scale, rest = coefficient(body)
    return _mul(num(scale), ("sum", rest, start, stop))


def _binder(op: str, body: Term) -> Term:
    outside = [factor for factor in t.factors(body) if not has_index(factor)]
    inside = t.mul(*(factor for factor in t.factors(body) if has_index(factor)))
    if op == "column" and inside[0] == "entry" and inside[2] == INDEX and kind(inside[1]) == "column":
        return _mul(*outside, inside[1])
    return _mul(*outside, EYE if (op, inside) == ("diag", ONE) else (op, inside))


def _entry(vector: Term, index: Term) -> Term:
    if vector[0] == "add":
        return _add(*(_entry(part, index) for part in vector[1:]))
    if vector[0] in ("column", "diag") and index == INDEX:
        return vector[1]
    if vector[0] == "datasum":
        return _datasum(_entry(vector[1], index))
    factor, word = scalar_part(vector)
    if word in ((), (EYE,)):
        return factor
    return ("entry", vector, index) if factor == ONE else _mul(factor, _entry(t.mul(*word), index))


def _transpose(term: Term) -> Term:
    if kind(term) == "scalar" or term[0] in ("matrix", "diag", "eye", "shrunk", *MATRICES):
        return term
    if term[0] == "transpose":
        return term[1]
    if term[0] == "mul":
        return _mul(*map(_transpose, reversed(term[1:])))
    if term[0] == "add" and kind(term) == "row":
        return _add(*map(_transpose, term[1:]))
    if term[0] in ("add", "inverse", "datasum", "mean") and kind(term) == "matrix":
        head = term[:2] if term[0] == "mean" else term[:1]
        return tidy((*head, *map(_transpose, term[len(head) :])))
    if term[0] == "scatter" and kind(term) == "matrix":
        return ("scatter", term[1], term[3], term[2])
    return ("transpose", term)


def _inverse(matrix: Term) -> Term:
    factor, word = scalar_part(matrix)
    if factor != ONE or not word:
        return _mul(_pow(factor, MINUS_ONE), *([_inverse(t.mul(*word))] if word else []))
    if matrix[0] in ("inverse", "eye"):
        return matrix[-1] if matrix[0] == "inverse" else EYE
    if matrix[0] == "diag":
        return ("diag", _pow(matrix[1], MINUS_ONE))
    if matrix[0] == "shrunk":
        return _add(_inverse(matrix[1]), matrix[2])
    return ("inverse", matrix)


def _dot(left: Term, right: Term) -> Term:
    (first, u), (second, v) = scalar_part(left), scalar_part(right)
    if not (u and v):
        return ZERO
    if len(u) == len(v) == 1 and u[0][0] == v[0][0] == "column":
        return _mul(first, second, tidy(total(t.mul(u[0][1], v[0][1]))))
    if len(u) > 1 and u[0][0] == "inverse" and u[1:] == v:
        u, v = v, u
    return _mul(first, second, ("dot", t.mul(*u), t.mul(*v)))


def _trace(matrix: Term) -> Term:
    factor, word = scalar_part(matrix)
    if not word:
        return factor
    if len(word) == 1 and word[0][0] in ("diag", "eye"):
        return tidy(t.mul(factor, total(_entry(word[0], INDEX))))
    rows = [k for k, part in enumerate(word) if kind(part) == "row"]
    return _mul(factor, *word[rows[0] :], *word[: rows[0]]) if rows else _mul(factor, ("trace", t.mul(*word)))


def _det(matrix: Term) -> Term:
    factor, word = scalar_part(matrix)
    if not word or matrix == EYE:
        return factor
    if len(t.factors(matrix)) > 1 and all(kind(part) == "matrix" for part in word):
        return _mul(_pow(factor, SIZE), *map(_det, word))
    if matrix[0] == "inverse":
        return _pow(_det(matrix[1]), MINUS_ONE)
    if matrix[0] == "diag":
        return ("prod", matrix[1], ONE, SIZE)
    if matrix[0] == "shrunk":
        return _mul(_det(matrix[1]), _pow(_gain(*matrix[1:]), MINUS_ONE))
    if shrunk := _by_rank_one(("inverse", matrix)):  # the matrix determinant lemma
        return _mul(_det(_inverse(shrunk[0])), _gain(*shrunk[:2]))
    return ("det", matrix)


def _gain(covariance: Term, precision: Term) -> Term:
    outer = rank_one(precision)
    if outer is None:
        return ("gain", covariance, precision)
    return _add(ONE, _mul(outer[0], _dot(outer[1], _mul(covariance, outer[1]))))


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
    op, values = term[0], [number(child) for child in t.children(term)]
    if op == "if" and values[0] is not None:
        return term[2] if values[0] == 1 else term[3]
    known = [value for value in values if value is not None]
    if not values or len(known) < len(values):
        return term
    if op in _EXACT:
        return num(_EXACT[op](*known))
    return _SPECIAL_VALUES.get((op, known[0]), term)


_EXACT: dict = {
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
_RULES: dict = {
    "add": _add,
    "mul": _mul,
    "pow": _pow,
    "sum": _sum,
    "column": lambda body: _binder("column", body),
    "diag": lambda body: _binder("diag", body),
    "entry": _entry,
    "transpose": _transpose,
    "inverse": _inverse,
    "dot": _dot,
    "trace": _trace,
    "det": _det,
    "gain": _gain,
    "if": _if,
    "datasum": _datasum,
    "exp": lambda argument: argument[1] if argument[0] == "log" else _folded(("exp", argument)),
}
