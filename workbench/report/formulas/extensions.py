"""The one table of the terms that some index systems add (syntax/extensions.py): how each is written."""

from collections.abc import Callable
from typing import Any

from workbench.report.formulas.display import call, listed, rel, word
from workbench.syntax import terms as t
from workbench.syntax.spec import LEFT, RIGHT
from workbench.syntax.terms import Term


def _vertex(show: Any, number: int) -> Term:
    return show.letter(("vertex", number), *"uvwz"[number:], "t", "s")


def _sets(show: Any, op: str, count: int, body: Term) -> Term:
    chain = [part for number in range(count) for part in ("<", _vertex(show, number))][1:]
    return ("big", op, rel(*chain), None, None, body)


def _gram_entry(row: Term, column: Term, body: Term, nugget: Term, site: Term) -> Term:
    entry = t.replace(body, {LEFT: t.at_index(site, row), RIGHT: t.at_index(site, column)})
    return entry if nugget == t.ZERO else t.add(entry, t.mul(nugget, ("eq", row, column)))


def _gram(show: Any, body: Term, nugget: Term, site: Term) -> Term:
    row, column = (show.letter(("gram", axis), "a", "b", "g", "h") for axis in range(2))
    entry = _gram_entry(row, column, body, t.ZERO, site)
    matrix = ("whole", ("sub", listed(entry, brackets="[]"), row, column))
    return matrix if nugget == t.ZERO else ("add", matrix, ("mul", nugget, ("eye",)))


def _table(_: Any, point: Term, *rows: Term) -> Term:
    """The entries for the first few indices, point by point."""
    shown = [listed(*row[1:9], *[("glyph", "...")] * (len(row) > 9), brackets="()") for row in rows[:3]]
    return call("table", ("given", point, listed(*shown, *[("glyph", "...")] * (len(rows) > 3))))


EXTENSIONS: dict[str, Callable[..., Term]] = {
    "order": lambda show: show.letter("order", "N", "V"),
    "end": lambda show, side, pair: call(_vertex(show, side), pair),
    "vertex": _vertex,
    "pair": lambda show, *ends: listed(*(_vertex(show, end) for end in ends)),
    "sets": _sets,
    "inversions": lambda _, code: call(word("inversions"), ("name", code[1])),
    "cycles": lambda _, code: call(word("cycles"), ("name", code[1])),
    "table": _table,
    "gram": _gram,
}
MATRICES = {"gram": _gram_entry}  # by the entry in a row and a column
