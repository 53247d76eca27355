"""Moves that the prover may propose for an integral, and their prospects."""

from collections.abc import Iterator
from enum import IntEnum

from workbench.kernel.analysis.exact_moves import Mixture, Parts, Substitute, Table
from workbench.kernel.analysis.integrands import Instance, Move
from workbench.kernel.analysis.table import TABLE
from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.scope import Scope
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Operand, Value

Proposal = Move[Operand]
Moves = Iterator[Proposal | None]  # the best first; None is a move that did not apply


class Prospects(IntEnum):
    """Whether the side conditions of a move hold."""

    NONE = 0
    DOUBTFUL = 1
    SURE = 2


def table(entry: str, **parameters: Operand) -> Proposal:
    return Table(entry, parameters)


def mixture(entry: str, **parameters: Operand) -> Proposal:
    return Mixture(entry, parameters)


def substitution(kind: str, **parameters: Operand) -> Proposal:
    return Substitute(kind, parameters)


def parts(summands: list[Value]) -> Proposal | None:
    return Parts(tuple(summands)) if len(summands) > 1 else None


def prospects(move: Proposal, scope: Scope) -> Prospects:
    if not isinstance(move, Table | Mixture):
        return Prospects.SURE
    instance = Instance(scope, move.map(scope.algebra.of).parameters)
    try:
        signs = [instance(condition).sign for condition in TABLE[move.entry].conditions]
    except Unable:
        return Prospects.NONE
    if all(sign == s.POSITIVE for sign in signs):
        return Prospects.SURE
    return Prospects.DOUBTFUL if all(sign & s.POSITIVE for sign in signs) else Prospects.NONE
