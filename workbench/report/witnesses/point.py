"""The values that a witness gives, sorted by set and by variable."""

from workbench.report.formulas.nodes import DOTS, Display, listed
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.statements import Point
from workbench.syntax.terms import Term

Entries = dict[tuple[int, ...] | None, Term]  # by position; () for a scalar, None for all the other positions
Values = dict[str, Entries]


def value_sets(spec: Spec, point: Point) -> dict[str, Values]:
    """By tag: "" for the first set, and "other", "observation 1", "value 1" and so on."""
    sets: dict[str, Values] = {"": {}}
    for term, value in point:
        match term:
            case ("copy", tag, variable):
                term = variable
            case _:
                tag = ""
        places = [t.number(place) for place in t.children(term)]
        position = None if None in places else tuple(int(place or 0) for place in places)
        sets.setdefault(tag, {}).setdefault(t.name_of(term), {})[position] = value
    return {tag: {name: values[name] for name in (*spec.in_order(values), *values)} for tag, values in sets.items()}


def shape_of(spec: Spec, name: str) -> str:
    """A witness by enumeration has scalars of its own."""
    return spec[name].shape if spec.in_order([name]) else "scalar"


def matrix_rows(entries: Entries) -> list[list[Term]]:
    span = range(1, max(max(position) for position in entries if position) + 1)
    return [[entries[min(row, column), max(row, column)] for column in span] for row in span]


def displayed(shape: str, entries: Entries) -> Display:
    if len(entries) == 1 and None not in entries:  # at size 1, a vector or a matrix is a number
        return next(iter(entries.values()))
    if shape == "matrix":
        return ("rows", *(listed(*row) for row in matrix_rows(entries)))
    own = [entries[position] for position in sorted(key for key in entries if key is not None)]
    shared: list[Display] = [entries[None], DOTS, entries[None]] if None in entries else []
    return listed(*shared, *own, brackets="()")
