"""Random sequences: the limit over the prefixes [1..n]."""

import re
from collections.abc import Iterator
from typing import Any, ClassVar, Self

import numpy as np

from workbench.runtime.arrays import frequencies, points
from workbench.runtime.coordinates import CoordinateProcess
from workbench.runtime.posterior import Posterior
from workbench.runtime.process import Batch, Stitched


class PrefixProcess(CoordinateProcess):
    """A vector variable is given as a function of an array of positions, from 1; a matrix as a function of two."""

    systems: ClassVar[tuple[str, ...]] = ("Prefixes", "Subsets", "Trees")

    def update(self, sequences: Any, /, **known: Any) -> Self:
        """Observations of the first coordinates, one in each row. Rows may differ in length.

        A known variable given here has a row, or a number, for each observation. `weights` counts each row.
        """
        rows, weights = as_rows("x", sequences), known.pop(self.model.options["weights"], None)
        self.model.accept(known, ("known",))
        by_row = {name: self._for_each(name, value, len(rows)) for name, value in known.items()}
        counts, process = frequencies(weights, len(rows)), self
        lengths = np.full(len(rows), rows.shape[1]) if isinstance(rows, np.ndarray) else np.array(list(map(len, rows)))
        for length in np.unique(lengths).tolist():
            which = np.flatnonzero(lengths == length)
            sites = np.arange(1, length + self.observed["start"])
            try:
                same = points("x", _taken(rows, which))
                own = {name: points(name, _taken(value, which)) for name, value in by_row.items()}
                process = process._add({"sites": sites, "rows": same, "weights": counts[which], "known": own})
            except ValueError as error:
                raise ValueError(_renumbered(str(error), which)) from None
        return process

    def _for_each(self, name: str, value: Any, count: int) -> Any:
        found = as_rows(name, value) if self.model.variables[name]["shape"] != "scalar" else np.atleast_1d(value)
        if len(found) != count:
            raise ValueError(f"{name} has {len(found)} rows, but there are {count} observations")
        return found

    def at(self, size: int) -> Posterior | Stitched:
        """The posterior of the first `size` coordinates."""
        return self._at(_positions(size))

    def moments(self, size: int) -> tuple[Any, Any]:
        """The posterior mean and variance of each of the first `size` coordinates."""
        return self._moments(_positions(size))

    def _index(self, positions: list[int]) -> Any:
        return positions if self.model.system == "Subsets" else len(positions)

    def _cut(self, batch: Batch, size: int) -> Batch:
        """A batch at its first coordinates, with a row of its own for each known variable that any batch was given."""
        rows, count, known = batch["rows"], len(batch["rows"]), {}
        if len(batch["sites"]) > size:
            rows = self.model.call("project_data", [rows, self._index(list(range(size)))], {})
        for name in {name for other in self.batches for name in other["known"]}:
            variable, value = self.model.variables[name], self._known(batch)[name]
            if variable["shape"] == "scalar":
                known[name] = np.broadcast_to(value, count)
            else:
                before, after = (max(length - variable["start"] + 1, 0) for length in (len(batch["sites"]), size))
                known[name] = np.broadcast_to(value, (count, before))[:, :after]
        return {"sites": _positions(size), "rows": rows, "weights": batch["weights"], "known": known}

    def _stages(self, longest: int) -> Iterator[tuple[int, int, Batch]]:
        """From the end: (start, stop, batch), where the batch has all rows that cover coordinates start..stop - 1."""
        by_size: dict[int, list[Batch]] = {}
        for batch in self.batches:
            by_size.setdefault(min(len(batch["sites"]), longest), []).append(batch)
        sizes, carried = sorted(by_size, reverse=True), list[Batch]()
        for stop, start in zip(sizes, [*sizes[1:], 0], strict=True):
            parts = [self._cut(batch, stop) for batch in (*carried, *by_size[stop])]
            joined = {key: np.concatenate([part[key] for part in parts]) for key in ("rows", "weights")}
            known = {name: np.concatenate([part["known"][name] for part in parts]) for name in parts[0]["known"]}
            carried = [parts[0] | joined | {"known": known}]
            yield start, stop, carried[0]

    def _independent(self, sites: np.ndarray) -> list[tuple[np.ndarray, Posterior, np.ndarray]]:
        spans = [(start, stop, self._alone(batch)) for start, stop, batch in self._stages(len(sites))]
        if spans[0][1] < len(sites):
            spans.append((spans[0][1], len(sites), self._prior(sites, len(sites))))
        return [(np.arange(start, stop), posterior, np.arange(start, stop)) for start, stop, posterior in spans]

    def _independent_evidence(self) -> float:
        total = 0.0
        for start, _, batch in self._stages(max(len(batch["sites"]) for batch in self.batches)):
            total += self._alone(batch).log_evidence
            total -= self._alone(self._cut(batch, start)).log_evidence if start else 0.0
        return total


def _taken(rows: Any, which: np.ndarray) -> Any:
    return rows[which] if isinstance(rows, np.ndarray) else [rows[k] for k in which]


def _renumbered(message: str, rows: np.ndarray) -> str:
    """A message about some of the rows, with the numbers that they have among all."""
    return re.sub(r"^(\w+\[)(\d+)(?=,|\] is not)", lambda match: f"{match[1]}{rows[int(match[2])]}", message)


def _positions(size: int) -> np.ndarray:
    if not isinstance(size, int | np.integer) or size < 1:
        raise ValueError(f"size is {size!r}, but must be a positive integer")
    return np.arange(1, int(size) + 1)


def as_rows(name: str, table: Any) -> Any:
    """A two-dimensional array, or a list of rows that may differ in length."""
    rows = np.asanyarray(table) if hasattr(table, "__array__") else list(table)
    if isinstance(rows, np.ndarray) and rows.ndim == 2:
        return rows
    if not all(hasattr(row, "__len__") and not isinstance(row, str) for row in rows):
        raise ValueError(f"{name} must have a row for each observation")
    return list(rows)
