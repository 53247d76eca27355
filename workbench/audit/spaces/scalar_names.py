"""Statements about one index of an enumerated system, which treat every coordinate as a scalar of its own.

Such a scalar is named as in x[2], or in x[1,3] for a pair of vertices. A whole permutation is then one scalar too:
its number in lexicographic order.
"""

import re
from dataclasses import replace

from flint import fmpq

from workbench.audit.numbers.deferred import Value
from workbench.audit.spaces import combinatorics
from workbench.audit.spaces.coordinate_ranges import keys
from workbench.audit.spaces.expansion import Assignment, Key, Values, as_integer
from workbench.syntax import terms as t
from workbench.syntax.kinds import permutes
from workbench.syntax.statements import Update


def key_of(name: str, index: int) -> Key:
    """The coordinate, or else the scalar, with this name."""
    parts = re.fullmatch(r"(.*)\[(\d+)(?:,(\d+))?\]", name)
    if not parts:
        return name, ()
    vector, first, second = parts.groups()
    return vector, (combinatorics.pairs(index).index((int(first), int(second))) + 1 if second else int(first),)


def updated_one_by_one(point: Assignment, update: Update) -> Values:
    """The new values, by an update that is written in such scalars."""
    names = set().union(*map(t.names, update.values()))

    def as_scalars(values: Values) -> Values:
        own = [name for name in names if key_of(name, point.index) in values]
        found: dict[Key, Value] = {(name, ()): values[key_of(name, point.index)] for name in own}
        for name in (v.name for v in point.spec.variables if permutes(v) and (v.name, (1,)) in values):
            code = tuple(as_integer(values[key]) for key in keys(point, [name]))
            found[name, ()] = fmpq(list(combinatorics.codes(point.spec.system, point.index).values()).index(code))
        return found

    scalars = replace(point, values=as_scalars(point.values), sample=list(map(as_scalars, point.sample)))
    return {key_of(name, point.index): scalars(rule) for name, rule in update.items()}
