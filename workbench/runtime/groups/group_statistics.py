"""The statistics of many groups as a table: a tuple of arrays with a row for each group, the first of their weights.

Values may give a hyperparameter a first axis, with an entry for each row of the table.
"""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from workbench.runtime.modules import Generated
from workbench.runtime.update_runs import later_fields, plain_statistic

GroupTable = tuple[np.ndarray, ...]
Values = Mapping[str, Any]


def rows_at(table: GroupTable, index: Any) -> GroupTable:
    return tuple(column[index] for column in table)


def of_groups(model: Generated, values: Values, index: Any) -> dict[str, Any]:
    """The values, with those hyperparameters that have an axis of groups taken at an index."""
    by_group = [name for name in model.having("hyperparameter") if np.ndim(values[name]) > model.axes(name)]
    return {**values, **{name: values[name][index] for name in by_group}}


class Together:
    """By the module's functions for groups."""

    def __init__(self, model: Generated, size: int | None) -> None:
        self.model, self.size = model, size

    @property
    def layout(self) -> list[str]:
        """What a saved table must share with this one to be used again."""
        return [type(self).__name__, self.model.digest, *self.model.module.Statistic._fields]

    def table(self, x: Any, groups: np.ndarray, count: int, values: Values) -> GroupTable:
        return self.model.call("group_statistic", [x, groups, count], values, size=self.size)

    def merged(self, first: GroupTable, second: GroupTable) -> GroupTable:
        """Row by row. Their leading axes broadcast."""
        with np.errstate(all="ignore"):
            return self.model.module._merge_groups(first, second)

    def hyperparameters(self, table: GroupTable, values: Values) -> tuple[np.ndarray, ...]:
        return self.model.call("group_update", [table], values, size=self.size)

    def log_evidence(self, table: GroupTable, values: Values) -> np.ndarray:
        return self.model.call("group_log_evidence", [table], values, size=self.size)

    def saved(self, table: GroupTable) -> list[Any]:
        return list(table)

    def loaded(self, layout: list[str], saved: list[Any]) -> GroupTable | None:
        """The table, unless the module has since come to keep another statistic."""
        later = later_fields(self.model, layout[2:]) if layout[:2] == self.layout[:2] else None
        return None if later is None else self.as_table(saved, later)

    def as_table(self, saved: list[Any], later: tuple[float, ...] = ()) -> GroupTable:
        """The table whose saved form this is. `later` gives the values of the fields that the saved form lacks."""
        return (*saved, *(np.full_like(saved[0], value) for value in later))


class InTurn(Together):
    """By the module's functions for one sample, a group at a time. The second column holds their statistics."""

    def table(self, x: Any, groups: np.ndarray, count: int, values: Values) -> GroupTable:
        self.model.call("statistic", [x], of_groups(self.model, values, 0), size=self.size)  # errors name rows of x
        order, statistics = np.argsort(groups, kind="stable"), []
        for group, (start, stop) in enumerate(pairwise(np.searchsorted(groups[order], np.arange(count + 1)))):
            sample, given = self.model.rows_of(x, of_groups(self.model, values, group), order[start:stop])
            statistics.append(self.model.call("statistic", [sample], given, size=self.size))
        return self.as_table(statistics)

    def merged(self, first: GroupTable, second: GroupTable) -> GroupTable:
        merge = np.frompyfunc(lambda *both: plain_statistic(self.model.module.merge(*both)), 2, 1)
        return first[0] + second[0], merge(first[1], second[1])

    def _each(self, function: str, table: GroupTable, values: Values) -> list[Any]:
        statistics = map(self.model.module.merge, table[1][:, 0])  # this restores the module's own tuples
        return [self.model.call(function, [s], of_groups(self.model, values, k)) for k, s in enumerate(statistics)]

    def hyperparameters(self, table: GroupTable, values: Values) -> tuple[np.ndarray, ...]:
        return tuple(map(np.array, zip(*self._each("update_from", table, values), strict=True)))

    def log_evidence(self, table: GroupTable, values: Values) -> np.ndarray:
        return np.array(self._each("log_evidence_from", table, values), float)

    def saved(self, table: GroupTable) -> list[Any]:
        return [statistic if weight else None for weight, statistic in zip(table[0][:, 0], table[1][:, 0], strict=True)]

    def as_table(self, saved: list[Any], later: tuple[float, ...] = ()) -> GroupTable:
        statistics = np.fromiter((each and plain_statistic(each) + later for each in saved), object, len(saved))
        return np.array([each[2] if each else 0 for each in saved], float)[:, None], statistics[:, None]


def statistics_of(model: Generated, size: int | None) -> Together:
    """The fastest way that the module has."""
    needed = ["group_statistic", "group_update", *["group_log_evidence"] * model.has("log_evidence_from")]
    return Together(model, size) if all(map(model.has, needed)) else InTurn(model, size)
