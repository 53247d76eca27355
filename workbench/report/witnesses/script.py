"""A witness as a Python script. It recomputes both sides from the model's formulas, with mpmath and no kernel."""

import warnings
from collections.abc import Callable

from workbench.kernel.theorems import Argument
from workbench.report.witnesses.scripts import (
    against_diagrams,
    against_laws,
    against_measures,
    against_pullbacks,
    against_updates,
    enumerated,
)
from workbench.report.witnesses.scripts.python import Unwritable
from workbench.report.witnesses.scripts.script_parts import Script
from workbench.report.witnesses.two_sides import as_checked, sizes_of_arrays
from workbench.rules.systems.grams import NotDefinite
from workbench.rules.systems.index_by_index import AtAnIndex
from workbench.rules.systems.listings import ProjectorsClash
from workbench.theory.witness_wording import is_told_in_words

_KINDS: dict[str, Callable[[Script], None]] = {
    **against_laws.KINDS,
    **against_updates.KINDS,
    **against_diagrams.KINDS,
    **against_pullbacks.KINDS,
}


def script(theorem: Argument | None) -> str | None:
    """Running it sets `left` and `right`, and prints them. None unless the theorem refutes, and mpmath can say how."""
    if theorem is None or theorem.verdict != "refuted" or theorem.claim == "parameters.exist":
        return None
    try:
        sizes = dict(sizes_of_arrays(theorem))
        note = f"# The sizes are {sizes!a}. Below, the size is the one that need not be 1.\n" * bool(sizes)
        return note + _written(as_checked(theorem)).source
    except Unwritable:
        return None
    except Exception as error:  # the verdict does not rest on the script, so it is still reported
        warnings.warn(f"no script for {theorem.claim}, by an error in the workbench itself: {error!r}", stacklevel=2)
        return None


def _written(theorem: Argument) -> Script:
    if isinstance(theorem.rule, AtAnIndex | ProjectorsClash):
        return enumerated.written(theorem)
    writer = Script(theorem)
    is_of_a_measure = is_told_in_words(theorem) and not isinstance(theorem.rule, NotDefinite)
    kind, kinds = writer.found.kind, against_measures.kinds(writer) if is_of_a_measure else _KINDS
    if kind not in kinds:
        raise Unwritable(kind)
    kinds[kind](writer)
    return writer
