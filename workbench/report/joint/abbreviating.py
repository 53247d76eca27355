"""Names for the long sums inside a long formula, such as the scale of a posterior, so that its shape can be seen."""

from collections.abc import Callable, Collection

from workbench.report.formulas.arranging import is_matrix
from workbench.report.formulas.breaking import width
from workbench.report.formulas.nodes import Display, children, rebuild, subscript, tag, walk

_LONG_FORMULA, _LONG_SUM = 110, 24  # widths, in digits
_ENCLOSING = ("pow", "det", "inverse", "root")


def abbreviated(
    formula: Display, indices: Collection[Display], letter: Callable[[Display], Display]
) -> tuple[Display, dict[Display, Display]]:
    """The shorter formula, and the sum that each name stands for. A name has the `indices` that are free in its sum."""
    meanings: dict[Display, Display] = {}

    def visit(part: Display) -> Display:
        inner = children(part)[0] if tag(part) in _ENCLOSING else part
        if inner is part or tag(inner) != "add" or width(inner) < _LONG_SUM:
            return rebuild(part, visit)
        bound = {_bound_by(each) for each in walk(inner) if tag(each) == "big"}
        free = [index for index in indices if index in walk(inner) and index not in bound]
        named = subscript(letter(inner), *free) if free else letter(inner)
        meanings[named] = inner
        return rebuild(
            part, lambda child: (("whole", named) if is_matrix(inner) else named) if child == inner else child
        )

    return visit(formula) if width(formula) > _LONG_FORMULA else formula, meanings


def _bound_by(fold: Display) -> Display:
    """The first name under the sign."""
    return next(part for part in walk(children(fold)[0]) if tag(part) == "name")
