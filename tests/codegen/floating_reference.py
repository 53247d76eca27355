"""Terms in 50 digits at seeded random points: a reference that shares nothing with the audit's ball arithmetic."""

import math
import operator
import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import combinations
from typing import Any

import mpmath

from workbench.algebra.collecting import tidy
from workbench.codegen.lower.array_layouts import layout_of
from workbench.syntax import terms as t
from workbench.syntax.kinds import system_of
from workbench.syntax.spec import LEFT, RIGHT, Spec, Variable
from workbench.syntax.terms import Term

mp = mpmath.MPContext()
mp.dps = 50
_FAILURES = (ArithmeticError, ValueError, LookupError, TypeError, mp.NoConvergence)
_FUNCTIONS: dict[str, Callable] = {
    **{name: getattr(mp, name) for name in (*t.FUNCTIONS, "det") if hasattr(mp, name)},
    "add": lambda *parts: reduce(operator.add, [part for part in parts if not _is_zero(part)] or [mp.zero]),
    "mul": lambda *parts: reduce(_multiply, parts),
    "pow": operator.pow,
    "hold": lambda value: value,
    "eq": lambda a, b: mp.mpf(a == b),
    "gt": lambda a, b: mp.mpf(a > b),
    "ge": lambda a, b: mp.mpf(a >= b),
    "max": max,
    "min": min,
    "abs": abs,
    "loggamma": lambda a: mp.inf if a <= 0 and mp.isint(a) else mp.re(mp.loggamma(a)),
    "lowergamma": lambda a, b: mp.gammainc(a, 0, b),
    "uppergamma": mp.gammainc,
    "lowerbeta": lambda a, b, x: mp.betainc(a, b, 0, x),
    "erfc": mp.erfc,
    "inverse": lambda a: a**-1,
    "transpose": lambda a: getattr(a, "T", a),
    "dot": lambda u, v: (u.T * v)[0],
    "trace": lambda a: mp.fsum(a[k, k] for k in range(a.rows)),
    "shrunk": lambda s, p: (s**-1 + p) ** -1,
    "gain": lambda s, p: mp.det(mp.eye(s.rows) + s * p),
}


def _is_zero(value: Any) -> bool:
    return not hasattr(value, "rows") and value == 0


def _multiply(left: Any, right: Any) -> Any:
    if any(_is_zero(a) and not hasattr(b, "rows") for a, b in ((left, right), (right, left))):
        return mp.zero  # 0 log 0 is 0
    result = left * right
    return result[0] if getattr(result, "rows", 0) == 1 == getattr(result, "cols", 0) else result


def _end_value(read, term):
    pair = int(read(t.INDEX))
    return [(u, v) for v in range(2, pair + 2) for u in range(1, v)][pair - 1][term[1]]


def _gram_value(read, term):
    _, body, nugget, site = term
    sites = [t.at_index(site, t.num(j + 1)) for j in range(int(read(t.SIZE)))]
    return [[read(t.replace(body, {LEFT: u, RIGHT: v})) + (u == v) * read(nugget) for v in sites] for u in sites]


def _one_line(read, term):
    """From the code (7.7), which starts with 1, or from an inversion code, which starts with 0."""
    code, row = [int(read(t.at_index(term[1], t.num(j + 1)))) for j in range(int(read(t.SIZE)))], list[int]()
    for item, entry in enumerate(code):
        row.insert(item if code[0] else item - entry, item)
        if code[0]:
            row[item], row[entry - 1] = row[entry - 1], item
    return row


def _cycles_value(read, term):
    row, least = _one_line(read, term), list(range(int(read(t.SIZE))))
    for _ in row:
        least = [min(own, least[image]) for own, image in zip(least, row, strict=True)]
    return len(set(least))


ADDED = {
    "order": lambda read, term: (1 + math.isqrt(1 + 8 * int(read(t.SIZE)))) // 2,
    "end": _end_value,
    "gram": _gram_value,
    "inversions": lambda read, term: sum(a > b for a, b in combinations(_one_line(read, term), 2)),
    "cycles": _cycles_value,
}


@dataclass
class Point:
    """Values of a model's variables, at a size above 1. A vector is a dict by position; `rows` override `values`."""

    size: int
    values: dict[str, Any]
    rows: list[dict[str, Any]]
    _memo: dict[Any, Any] = field(default_factory=dict, init=False)

    def __call__(self, term: Term, i: Any = None, row: int | None = None) -> Any:
        key = id(term), i if t.has_index(term) else None, row
        if key not in self._memo:
            self._memo[key] = term, self._evaluate(term, i, row)
        return self._memo[key][1]

    def _evaluate(self, term: Term, i: Any, row: int | None) -> Any:
        op = term[0]
        if op == "num":
            return mp.mpf(term[1]) / term[2]
        if op in ("var", "matrix", "at"):
            value = (self.values if row is None else self.values | self.rows[row])[term[1]]
            position = int(self(term[2], i, row)) if op == "at" else 0
            if len(term) > 3 and value.get("initial") != position:
                return self(tidy(("entry", term[3], t.INDEX)), position, row)
            return value if op != "at" else value[position] if isinstance(value, dict) else value[(position - 1,) * 2]
        if op in ("sum", "prod"):
            start, stop = (int(self(limit, i, row)) for limit in term[2:])
            return (mp.fsum if op == "sum" else mp.fprod)(self(term[1], j, row) for j in range(start, stop + 1))
        if op in ("column", "diag"):
            return (mp.matrix if op == "column" else mp.diag)([self(term[1], j + 1, row) for j in range(self.size)])
        if op in t.OVER_DATA:
            combine = _FUNCTIONS["add" if op == "datasum" else op[4:]]
            return reduce(combine, [self(term[1], i, r) for r in range(len(self.rows))])
        if op in ("mean", "scatter"):
            return self(_spelled_out(term), i, row)
        if op in ADDED:
            found = ADDED[op](lambda part: self(part, i, row), term)
            return mp.matrix(found) if op == "gram" else mp.mpf(found)
        if op == "if":
            return self(term[2] if self(term[1], i, row) == 1 else term[3], i, row)
        leaves = {"i": i or 0, "size": self.size, "n": len(self.rows), "pi": mp.pi}
        if op in leaves or op == "eye":
            return mp.mpf(leaves[op]) if op in leaves else mp.eye(self.size)
        parts = [self(part, i, row) for part in term[1:]]
        if op == "entry":
            return parts[0][int(parts[1]) - 1, int(parts[1]) - 1 if parts[0].cols > 1 else 0]
        if op == "multigamma":
            gammas = mp.fprod(mp.gamma(parts[0] - mp.mpf(k) / 2) for k in range(self.size))
            return mp.pi ** (mp.mpf(self.size * (self.size - 1)) / 4) * gammas
        return _FUNCTIONS[op](*parts)

    def value(self, variable: Variable, rule: Term) -> Any:
        """What a variable becomes under a rule."""
        if variable.shape != "vector":
            return self(rule)
        return self.values[variable.name] | {j: self(rule, j) for j in range(variable.start, self.size + 1)}


def _spelled_out(term: Term) -> Term:
    weight = term[1]
    if term[0] == "mean":
        return t.div(("datasum", t.mul(weight, term[2])), ("datasum", weight))
    u, v = (t.sub(feature, ("mean", weight, feature)) for feature in term[2:])
    return ("datasum", t.mul(weight, u, ("transpose", v)))


def _draw(point: Point, variable: Variable, rng: random.Random) -> Any:
    """A value in the variable's domain, given the earlier variables."""
    domain, size = variable.domain, point.size
    if variable.shape == "matrix":
        root = mp.matrix([[rng.randint(-9, 9) / 8 for _ in range(size)] for _ in range(size)])
        return root * root.T + mp.eye(size) / 2
    if domain.total and domain.discrete:
        labels = [rng.randint(1, size) for _ in range(int(point(domain.total)))]
        return {j: mp.mpf(labels.count(j)) for j in range(1, size + 1)}
    if domain.total:
        shares = [rng.randint(10, 99) for _ in range(size)]
        return {j + 1: point(domain.total) * share / sum(shares) for j, share in enumerate(shares)}
    if variable.shape == "scalar":
        return _draw_number(point, variable, None, rng)
    values: dict[Any, Any] = {}
    if variable.initial:
        values = {variable.start - 1: point(variable.initial), "initial": variable.start - 1}
    for j in range(variable.start, int(point(layout_of(variable).last)) + 1):
        values[j] = _draw_number(replace(point, values=point.values | {variable.name: values}), variable, j, rng)
    return values


def _draw_number(point: Point, variable: Variable, i: int | None, rng: random.Random) -> Any:
    domain = variable.domain
    low, high = (None if end is None else point(end, i) for end in (domain.low, domain.high))
    if domain.values:
        return point(rng.choice(domain.values))
    low = (-2 if high is None else high - 4) if low is None else low
    high = low + 4 if high is None else high
    if domain.discrete:
        return mp.mpf(rng.randint(math.ceil(low), math.floor(high)))
    if low >= high:
        raise ValueError("an empty domain")
    return mp.mpf(float(low + (high - low) * rng.randint(40, 960) / 1000))


class Probe:
    """Points at which the joint density is positive. The variables in `varying` differ between observations."""

    def __init__(self, spec: Spec, varying: Iterable[str] = ()) -> None:
        self.spec = spec
        self.by_row = spec.in_order([*spec.laws["likelihood"].drawn, *varying])

    @cached_property
    def points(self) -> list[Point]:
        return [point for point, _ in zip(self.sample(random.Random(0)), range(4), strict=False)]

    def sample(self, rng: random.Random) -> Iterator[Point]:
        starts = [int(part[2][1]) for term in self.spec.terms() for part in t.walk(term) if part[0] in ("sum", "prod")]
        least = max([2, *starts, *(variable.start for variable in self.spec.variables)])
        sizes = system_of(self.spec).sizes or (least, least + 1)
        for attempt in range(300):
            try:
                point = self._point(sizes[attempt % 2], rng)
                joint = t.mul(self.spec.laws["prior"].density, ("datamin", self.spec.laws["likelihood"].density))
                if point(joint) > 0:
                    yield point
            except _FAILURES:
                continue

    def _point(self, size: int, rng: random.Random) -> Point:
        values: dict[str, Any] = {}
        rows: list[dict[str, Any]] = [{}, {}, {}]
        for variable in self.spec.variables:
            for row in rows if variable.name in self.by_row else [values]:
                row[variable.name] = _draw(Point(size, values | row, []), variable, rng)
        return Point(size, rows[0] | values, rows)
