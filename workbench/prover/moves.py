"""Steps that the prover may propose for an integral."""

from collections.abc import Iterator
from typing import Any

from workbench.kernel.analysis.table import TABLE
from workbench.kernel.errors import Unable
from workbench.kernel.lemmas.proof import Step
from workbench.kernel.lemmas.scope import Scope
from workbench.kernel.normal_form import signs as s
from workbench.syntax.terms import formula

Moves = Iterator[Step | None]  # the best first; None is a move that did not apply


def table(entry: str, **parameters: Any) -> Step:
    return Step("table", {"entry": entry, "parameters": parameters})


def substitution(kind: str, **parameters: Any) -> Step:
    return Step("substitute", {"kind": kind, "parameters": parameters})


def parts(summands: list[Any]) -> Step | None:
    return Step("parts", {"parts": summands}) if len(summands) > 1 else None


def prospects(move: Step, scope: Scope) -> int:
    """Turn the move's parameters into values. 2 if its side conditions hold, 0 if one fails, else 1."""
    if "parameters" not in move.args:
        return 2
    arguments = move.args["parameters"] = {key: scope.algebra.of(item) for key, item in move.args["parameters"].items()}
    try:
        conditions = TABLE[move.args["entry"]].conditions if "entry" in move.args else ()
        signs = [scope.reader.apply(formula(condition), **arguments).sign for condition in conditions]
    except Unable:
        return 0
    return min((2 if sign == s.POSITIVE else 1 if sign & s.POSITIVE else 0 for sign in signs), default=2)
