"""The terms that further systems add to the language: how each is computed, and its exact value for the probe."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from math import isqrt
from typing import TYPE_CHECKING, Any

from workbench.codegen.lower.array_layouts import coding_of
from workbench.codegen.lower.code_graph import Expr, call, quoted, text
from workbench.syntax import terms as t
from workbench.syntax.spec import LEFT, RIGHT
from workbench.syntax.terms import INDEX, SIZE, Term

if TYPE_CHECKING:
    from workbench.codegen.lower.lowering import Lowering, Span

Read = Callable[[Term], Any]  # the value of an ordinary term


@dataclass(frozen=True)
class Added:
    """A whole number that is at least 0 or, if it is a `matrix`, a positive definite one, whose value is its rows."""

    lowered: Callable[["Lowering", Term, "Span"], Expr]
    value: Callable[[Read, Term], Any]
    matrix: bool = False
    least: int = 0


def _end(lower: "Lowering", term: Term, span: "Span") -> Expr:
    return call("_pair_ends", lower.size, text(term[1]))


def _end_value(read: Read, term: Term) -> int:
    pair = int(read(INDEX))
    return [(u, v) for v in range(2, pair + 2) for u in range(1, v)][pair - 1][term[1]]


def _gram(lower: "Lowering", term: Term, span: "Span") -> Expr:
    sites = {LEFT: t.sym("row site"), RIGHT: t.sym("column site")}
    function = lower(("kernel", t.replace(term[1], sites), *sites.values()))
    return call("_gram", function, lower(term[2]), lower(term[3]))


def _gram_value(read: Read, term: Term) -> list[list[Any]]:
    _, body, nugget, site = term
    sites = [t.at_index(site, t.num(j + 1)) for j in range(int(read(SIZE)))]
    return [[read(t.replace(body, {LEFT: u, RIGHT: v})) + (u == v) * read(nugget) for v in sites] for u in sites]


def _counted(routine: str, lower: "Lowering", term: Term, span: "Span") -> Expr:
    """Inversions or cycles. A permutation has as many as its inverse, so a ranking may be read as one."""
    rows = coding_of(lower.spec[term[1][1]]).write(lower(term[1]))
    return call("_sum", call("_float", call(routine, quoted(lower.names[term[1][1]]), rows, text(0))))


def _one_line(read: Read, term: Term) -> list[int]:
    """From the code (7.7), which starts with 1, or from an inversion code, which starts with 0."""
    code, row = [int(read(t.at_index(term[1], t.num(j + 1)))) for j in range(int(read(SIZE)))], list[int]()
    for item, entry in enumerate(code):
        row.insert(item if code[0] else item - entry, item)
        if code[0]:
            row[item], row[entry - 1] = row[entry - 1], item
    return row


def _cycles_value(read: Read, term: Term) -> int:
    row, least = _one_line(read, term), list(range(int(read(SIZE))))
    for _ in row:
        least = [min(own, least[image]) for own, image in zip(least, row, strict=True)]
    return len(set(least))


ADDED = {
    "order": Added(
        lambda lower, term, span: call("_order", lower.size),
        lambda read, term: (1 + isqrt(1 + 8 * int(read(SIZE)))) // 2,
        least=1,
    ),
    "end": Added(_end, _end_value, least=1),
    "gram": Added(_gram, _gram_value, matrix=True),
    "inversions": Added(
        partial(_counted, "_inversion_code"),
        lambda read, term: sum(a > b for a, b in combinations(_one_line(read, term), 2)),
    ),
    "cycles": Added(partial(_counted, "_opens_cycle"), _cycles_value, least=1),
}
MATRICES = tuple(op for op, added in ADDED.items() if added.matrix)
