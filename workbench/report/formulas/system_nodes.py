"""How the nodes that only some index systems have are written."""

from collections.abc import Callable, Sequence

from workbench.report.formulas.nodes import DOTS, Display, as_term, big, call, listed, name, node, rel, subscript
from workbench.syntax import terms as t
from workbench.syntax.spec import LEFT, RIGHT
from workbench.syntax.terms import Term

Letter = Callable[..., Display]  # `Notation.letter`: from a key and some wishes, a letter that is free
MOST_ROWS, MOST_ENTRIES = 3, 8  # of a table
NOTES = {  # on the functions that these nodes are written as
    "item": "gives the item that a ranking has at a place, counted from the top",
    "inversions": "counts the pairs of items that stand in the wrong order",
    "cycles": "counts the cycles of a permutation",
    "table": "lists the chances of the points 0, 1 and so on, in one bracket for each index",
}


def written_out(term: Term, letter: Letter) -> Display | None:
    """The form of one of these nodes, whose parts are still to be written. None for any other node."""

    def vertex(number: int) -> Display:
        return letter(("vertex", number), *"uvwz"[number:], "t", "s")

    match term:
        case ("order",):
            return letter("order", "N", "V")
        case ("apply", function, items, blocks):
            return call(name(function), items, blocks)
        case ("end", side, pair):
            return call(vertex(side), pair)
        case ("vertex", number):
            return vertex(number)
        case ("pair", first, second):
            return listed(vertex(first), vertex(second))
        case ("sets", fold, count, body):
            chain: list[Display | str] = [vertex(0)]
            for number in range(1, count):
                chain += ["<", vertex(number)]
            return big(fold, rel(*chain), None, None, body)
        case ("inversions" | "cycles" as counted, code):
            return call(counted, name(t.name_of(code)))
        case ("ranked", ("column", code), place):
            return call("item", name(t.name_of(code)), place)
        case ("table", point, *rows):
            shown = [listed(*_first(t.children(row), MOST_ENTRIES), brackets="()") for row in rows]
            return call("table", ("given", point, listed(*_first(shown, MOST_ROWS))))
        case ("gram", body, nugget, site):
            row, column = (as_term(letter(("gram", axis), "a", "b", "g", "h")) for axis in range(2))
            entries = listed(gram_entry(row, column, body, t.ZERO, site), brackets="[]")
            matrix = node("whole", subscript(entries, row, column))
            return matrix if nugget == t.ZERO else node("add", matrix, node("mul", nugget, t.EYE))
    return None


def gram_entry(row: Term, column: Term, body: Term, nugget: Term, site: Term) -> Term:
    """One entry of a covariance matrix that is given by a function of two sites."""
    entry = t.replace(body, {LEFT: t.at_index(site, row), RIGHT: t.at_index(site, column)})
    return entry if nugget == t.ZERO else t.add(entry, t.mul(nugget, t.eq(row, column)))


def _first(items: Sequence[Display], most: int) -> list[Display]:
    return [*items[:most], DOTS] if len(items) > most else list(items)
