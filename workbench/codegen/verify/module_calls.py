"""Points of a model as the arguments of its module, and the module's answers as points."""

from collections.abc import Iterable, Sequence
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.audit.spaces.combinatorics import line_of
from workbench.audit.spaces.coordinate_ranges import keys
from workbench.audit.spaces.expansion import Assignment, Values
from workbench.codegen.lower.identifiers import Names
from workbench.codegen.verify.hard_points import as_float, exactly
from workbench.syntax.counts import all_at_risk, at_risk
from workbench.syntax.kinds import has_densities, of_one_atom, system_of
from workbench.syntax.spec import Spec


class Calls:
    def __init__(self, spec: Spec, module: ModuleType) -> None:
        self.names = Names(variable.name for variable in spec.variables)
        self.at_risk = at_risk(spec)
        spec = spec if has_densities(spec) else of_one_atom(all_at_risk(spec))
        self.spec, self.module = spec, module
        self.entries = {name: module.MODEL["variables"].get(own, {}) for name, own in self.names.variables.items()}
        self.observed, self.latent = spec.laws["likelihood"].drawn, spec.in_order(spec.laws["prior"].drawn)
        self.by_row = spec.in_order([*self.observed, *(name for name in spec.known if self.entries[name]["varies"])])

    def has(self, function: str) -> bool:
        return hasattr(self.module, function) and function not in self.module.MODEL["unavailable"]

    def __call__(self, function: str, *leading: object, given: dict[str, Any], **options: object) -> Any:
        """Call a function with those of the given variables that it takes."""
        routine = getattr(self.module, function)
        given = given | {self.module.MODEL["options"][option]: value for option, value in options.items()}
        return routine(*leading, **{name: value for name, value in given.items() if name in routine.__annotations__})

    def given(self, point: Assignment, rows: Sequence[Values] = ()) -> dict[str, Any]:
        """The point's variables, and the rows' known ones, by their keywords."""
        common = {name for name, _ in point.values}
        found = {self.names[name]: self.array(point, name) for name in common}
        for name in set(self.by_row if rows else ()) - set(self.observed):
            found[self.names[name]] = np.array([self.array(point.having(row), name) for row in rows])
        sized = {self.module.MODEL["options"]["size"]: len(point.positions)}
        return found | sized if system_of(self.spec).indexed else found

    def array(self, point: Assignment, name: str) -> NDArray[np.float64]:
        own, shape = keys(point, [name]), self.spec[name].shape
        values = np.array([as_float(point.values[key]) for key in own])
        if shape != "matrix":
            return values if shape == "vector" else values[0]
        matrix = np.zeros((len(point.positions),) * 2)
        for (_, (row, column)), value in zip(own, values, strict=True):
            matrix[row - 1, column - 1] = matrix[column - 1, row - 1] = value
        return matrix

    def flat(self, point: Assignment, names: Iterable[str], arrays: Iterable[Any]) -> dict:
        """The entries of these variables' arrays, by their keys."""
        found: dict = {}
        for name, array in zip(names, arrays, strict=True):
            own = keys(point, [name])
            if self.spec[name].shape == "matrix":
                array = [array[row - 1, column - 1] for _, (row, column) in own]
            found.update(zip(own, np.ravel(array).tolist(), strict=True))
        return found

    def values(self, point: Assignment, names: Iterable[str], arrays: Iterable[Any]) -> Values:
        return {key: exactly(value) for key, value in self.flat(point, names, arrays).items()}

    def data(self, point: Assignment, rows: Sequence[Values]) -> Any:
        """The rows as the argument `x`."""
        columns = [np.array([self._raw(point.having(row), name) for row in rows]) for name in self.observed]
        return tuple(columns) if len(columns) > 1 else columns[0]

    def _raw(self, point: Assignment, name: str) -> Any:
        values = self.array(point, name)
        match self.entries[name]["coding"]:
            case "labels":
                return values.argmax()
            case "cells":
                return _cell(values)
            case "permutations":
                return np.array(line_of(self.spec.system, values.astype(int).tolist())) - 1
            case "rankings":
                return np.argsort(line_of(self.spec.system, values.astype(int).tolist()))
        return values


def _cell(turns: NDArray[np.float64]) -> int:
    """The leaf, counted from the left, at which a path through a binary tree ends."""

    def leaves(node: int) -> list[int]:
        return leaves(2 * node) + leaves(2 * node + 1) if node <= len(turns) else [node]

    node = 1
    while node <= len(turns):
        node = 2 * node + int(turns[node - 1]) - 1
    return leaves(1).index(node)
