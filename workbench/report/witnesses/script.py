"""A witness as a Python script. It recomputes both sides from the model's formulas, with mpmath and no kernel."""

from collections.abc import Callable

from workbench.kernel.goals import Theorem
from workbench.report.witnesses.reading import as_checked
from workbench.report.witnesses.scripts import diagrams, enumerated, laws, measures, pullbacks, updates
from workbench.report.witnesses.scripts.python import Unwritable
from workbench.report.witnesses.scripts.writing import Script
from workbench.rules.systems.rules import is_enumerated
from workbench.syntax.kinds import has_densities

_KINDS: dict[str, Callable[[Script], None]] = {**laws.KINDS, **updates.KINDS, **diagrams.KINDS, **pullbacks.KINDS}


def script(theorem: Theorem | None) -> str | None:
    """Running it sets `left` and `right`, and prints them. None unless the theorem refutes, and mpmath can say how."""
    if theorem is None or theorem.verdict != "refuted":
        return None
    try:
        return _written(as_checked(theorem)).source
    except Unwritable:
        return None


def _written(theorem: Theorem) -> Script:
    at_a_point, kind = "point" in theorem.method, theorem.method["kind"]
    if not at_a_point and is_enumerated(theorem.spec):
        return enumerated.written(theorem)
    writer = Script(theorem)
    kinds = _KINDS if at_a_point or has_densities(theorem.spec) else measures.kinds(writer)
    if kind not in kinds:
        raise Unwritable(kind)
    kinds[kind](writer)
    return writer
