"""The values that a witness gives, by the copy and the coordinate that each belongs to."""

from flint import fmpq

from workbench.audit.spaces import combinatorics
from workbench.audit.spaces.expansion import Key, cell_key
from workbench.audit.spaces.scalar_names import key_of
from workbench.syntax import terms as t
from workbench.syntax.kinds import permutes
from workbench.syntax.spec import Spec, Variable
from workbench.syntax.statements import Witness
from workbench.syntax.terms import Term

Given = dict[tuple[str, Key], fmpq]  # by tag, such as "observation 2". Position 0 stands for all the others
_COUNTING_PAIRS = ("same statistic", "posteriors")  # on graphs, the size of these is the number of pairs


def indices(spec: Spec, witness: Witness) -> tuple[int, int]:
    """The index of a witness, and the one that it projects to."""
    fine, coarse = max(witness.size, 1), witness.coarse or witness.size - witness.steps
    if spec.system == "Graphs" and witness.kind in _COUNTING_PAIRS:
        orders = {len(combinatorics.pairs(order)): order for order in range(2, fine + 2)}
        return orders.get(fine, 0), orders.get(coarse, 0)
    return fine, coarse


def given_by(spec: Spec, witness: Witness) -> Given:
    index, coarse = indices(spec, witness)
    enumerated = [variable for variable in spec.variables if permutes(variable) or combinatorics.is_listed(variable)]
    given: Given = {}
    for term, value in witness.point:
        tag, key = _key(spec, index, term)
        number = t.number(value)
        if number is not None:
            given[tag, key] = fmpq(number.numerator, number.denominator)
    for variable in enumerated:
        for (tag, key), number in list(given.items()):
            if permutes(variable) and key == (variable.name, ()):  # the number of a permutation
                given |= _labelled(
                    spec, variable, tag, index, list(combinatorics.codes(spec.system, index))[int(number)]
                )
        if witness.kind == "square" and witness.at:
            given |= _labelled(spec, variable, "observation 1", index, witness.at.partition(" ")[2])
        elif witness.at:
            given |= _labelled(spec, variable, "", coarse if witness.kind == "marginal" else index, witness.at)
    return given


def _key(spec: Spec, index: int, term: Term) -> tuple[str, Key]:
    match term:
        case ("copy", tag, inner):
            return tag, _key(spec, index, inner)[1]
        case ("cell", name, ("num", row, _), ("num", column, _)):
            return "", cell_key(spec, name, row, column)
        case ("at", name, ("num", position, _)):
            return "", (name, (position,))
        case ("at", name, _):
            return "", (name, (0,))
        case ("var", name):
            return "", key_of(name, index)
    return "", ("", ())


def _labelled(spec: Spec, variable: Variable, tag: str, index: int, label: str) -> Given:
    """The values that make up the point with this label."""
    if combinatorics.is_listed(variable):
        return {(tag, (variable.name, ())): fmpq(combinatorics.labels(spec.listing, index).index(label))}
    code = combinatorics.codes(spec.system, index)[label]
    return {(tag, (variable.name, (position,))): fmpq(entry) for position, entry in enumerate(code, 1)}
