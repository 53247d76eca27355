"""Random sequences: the limit over the prefixes [1..n]."""

from collections.abc import Iterator
from typing import Any, ClassVar, Self

import numpy as np

from workbench.runtime.coordinate_process import CoordinateProcess, Table, renumbered
from workbench.runtime.intake import _has, _is_collection, _read
from workbench.runtime.kept_data import Data, floats, frequencies, whole_number, with_gaps
from workbench.runtime.modules import Fields
from workbench.runtime.posterior import Posterior
from workbench.runtime.stitched import Part, Stitched

Rows = np.ndarray | list[Any]  # a table, or a list of rows that may differ in length


class PrefixProcess(CoordinateProcess):
    """A vector variable is given as a function of an array of positions, from 1; a matrix as a function of two."""

    systems: ClassVar[tuple[str, ...]] = ("Prefixes", "Subsets", "Trees")

    def update(self, sequences: Data, /, **known: Data) -> Self:
        """Observations of the first coordinates, one in each row. Rows may differ in length, and may miss entries.

        A known variable given here has a row, or a number, for each observation. `weights` counts each row.
        """
        weights = known.pop(self.model.options["weights"], None)
        self.model.accept(known, ("known",))
        vectors = [name for name in known if self.model.variables[name]["shape"] != "scalar"]
        process, given = self._admit({"the rows": sequences, "the weights": weights, **known}, "the rows", *vectors)
        rows = as_rows("x", given["the rows"])
        by_row = {name: self._for_each(name, given[name], len(rows)) for name in known}
        counts = frequencies(given["the weights"], len(rows))
        for length, which in _by_length(rows):
            sites = np.arange(1, length + self.observed["start"])
            try:
                same = with_gaps("x", _taken(rows, which))  # a copy; the module checks it, and widens it as it works
                own = {name: floats(name, _taken(value, which)) for name, value in by_row.items()}
                process = process._add_seen(Table(sites, same, counts[which], own), "x")
            except ValueError as error:
                raise ValueError(renumbered(str(error), which)) from None
        return process

    def _needs_all(self, missing: np.ndarray) -> str:
        has_gap = (missing[:, :-1] & ~missing[:, 1:]).any()
        if has_gap and self._kind != "normal" and self.model.structure.get("order") != "any":
            return f"{self.model.name} can leave out only the last entries of a row"
        return super()._needs_all(missing)

    @property
    def _has_gaps(self) -> bool:
        return any(len(batch.sites) and batch.sites[-1] > len(batch.sites) for batch in self.batches)

    @property
    def _longest(self) -> int:
        """The last position that was observed."""
        return int(max((batch.sites.max(initial=1) for batch in self.batches), default=1))

    def _usual(self) -> Posterior | Stitched:
        return PrefixProcess.at(self, max(self._longest, self.observed["start"]))

    def _for_each(self, name: str, value: Data, count: int) -> Rows:
        """A known variable, with a row or a number for each of `count` observations."""
        is_scalar = self.model.variables[name]["shape"] == "scalar"
        found = np.atleast_1d(floats(name, value)) if is_scalar else as_rows(name, value)
        if len(found) != count:
            raise ValueError(f"{name} has {len(found)} rows, but there are {count} observations")
        return found

    def at(self, size: int) -> Posterior | Stitched:
        """The posterior of the first `size` coordinates."""
        return self._at(_positions(size))._with(columns=self._first_columns(size))

    def moments(self, size: int) -> tuple[Fields, Fields]:
        """The posterior mean and variance of each of the first `size` coordinates."""
        return self._moments(_positions(size))

    def _first_columns(self, size: int) -> dict[str, list[str | int]]:
        """The names that frames gave the first coordinates, which a frame for the posterior must have too."""
        names = self.columns.get("the rows", []) if self.observed["coding"] == "values" else []
        return {"x": names[: max(size - self.observed["start"] + 1, 0)]} if names else {}

    def _index(self, positions: list[int]) -> Data:
        return positions if self.model.system == "Subsets" else len(positions)

    def _filled(self, batch: Table, names: set[str]) -> Table:
        """A batch in which each of these known variables has a row, or a number, for every observation."""
        values, known = self._known(batch) if names else {}, {}
        for name in names:
            variable = self.model.variables[name]
            width = [] if variable["shape"] == "scalar" else [max(len(batch.sites) - variable["start"] + 1, 0)]
            known[name] = np.broadcast_to(values[name], (len(batch.rows), *width))
        return batch._replace(known=known)

    def _cut(self, batch: Table, size: int) -> Table:
        """A filled batch at its first coordinates."""
        if len(batch.sites) <= size:
            return batch
        rows = self.model.call("project_data", [batch.rows, self._index(list(range(size)))], {})
        known = {
            name: value if value.ndim == 1 else value[:, : max(size - self.model.variables[name]["start"] + 1, 0)]
            for name, value in batch.known.items()
        }
        return Table(_positions(size), rows, batch.weights, known)

    def _stages(self, longest: int) -> Iterator[tuple[int, int, Table]]:
        """From the end: (start, stop, batch), where the batch has all rows that cover coordinates start..stop - 1."""
        names = {name for batch in self.batches for name in batch.known}
        by_length: dict[int, list[Table]] = {}
        for batch in self.batches:
            by_length.setdefault(len(batch.sites), []).append(self._filled(batch, names))
        by_stop: dict[int, list[Table]] = {}
        for length, batches in by_length.items():
            by_stop.setdefault(min(length, longest), []).append(_stacked(batches))
        stops, carried = sorted(by_stop, reverse=True), list[Table]()
        for stop, start in zip(stops, [*stops[1:], 0], strict=True):
            carried = [_stacked([self._cut(batch, stop) for batch in (*carried, *by_stop[stop])])]
            yield start, stop, carried[0]

    def _independent(self, sites: np.ndarray) -> list[Part]:
        if self._has_gaps:
            return super()._independent(sites)
        spans = [(start, stop, self._alone(batch)) for start, stop, batch in self._stages(len(sites))]
        covered = max(stop for _, stop, _ in spans)
        if covered < len(sites):
            spans.append((covered, len(sites), self._prior(sites, len(sites))))
        return [Part(np.arange(start, stop), posterior, np.arange(start, stop)) for start, stop, posterior in spans]

    def _independent_evidence(self) -> float:
        if self._has_gaps:
            return super()._independent_evidence()
        total = 0.0
        for start, _, batch in self._stages(max(len(batch.sites) for batch in self.batches)):
            total += self._alone(batch).log_evidence
            total -= self._alone(self._cut(batch, start)).log_evidence if start else 0.0
        return total


def _stacked(batches: list[Table]) -> Table:
    """Filled batches of the same length, as one."""
    if len(batches) == 1:
        return batches[0]
    rows = np.concatenate([batch.rows for batch in batches])
    weights = np.concatenate([batch.weights for batch in batches])
    known = {name: np.concatenate([batch.known[name] for batch in batches]) for name in batches[0].known}
    return Table(batches[0].sites, rows, weights, known)


def _by_length(rows: Rows) -> list[tuple[int, np.ndarray]]:
    """Each length that a row has, with the numbers of those rows."""
    if isinstance(rows, np.ndarray):
        return [(rows.shape[1], np.arange(len(rows)))] if len(rows) else []
    lengths = np.array(list(map(len, rows)))
    return [(length, np.flatnonzero(lengths == length)) for length in np.unique(lengths).tolist()]


def _taken(rows: Rows, which: np.ndarray) -> Rows:
    return rows.take(which, 0) if isinstance(rows, np.ndarray) else [rows[k] for k in which]


def _positions(size: int) -> np.ndarray:
    return np.arange(1, whole_number("size", size, 1) + 1)


def as_rows(name: str, table: Any) -> Rows:
    """A table as a two-dimensional array, and anything else as a list of rows."""
    if _has(table, "__dask_graph__"):
        table = table.compute()
    if _has(table, "columns") or getattr(table, "ndim", 1) == 2:
        return _read(name, table)
    if _has(table, "to_pylist"):
        table = table.to_pylist()
    rows: list[Any] = list(table) if _is_collection(table) else [None]
    if not (set(map(type, rows)) <= {list, tuple} or all(map(_is_collection, rows))):
        raise ValueError(f"{name} must have a row for each observation")
    return [row if hasattr(row, "__len__") else list(row) for row in rows]
