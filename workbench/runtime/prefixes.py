"""Random sequences: the limit over the prefixes [1..n]."""

import re
from collections.abc import Iterator
from typing import Any, ClassVar, Self

import numpy as np

from workbench.runtime.coordinates import CoordinateProcess
from workbench.runtime.posterior import Posterior
from workbench.runtime.process import Stitched, frequencies, points


class PrefixProcess(CoordinateProcess):
    """A vector variable is given as a function of an array of positions, from 1; a matrix as a function of two."""

    systems: ClassVar[tuple[str, ...]] = ("Prefixes", "Subsets")

    def update(self, sequences: Any, /, *, weights: Any = None) -> Self:
        """Observations of the first coordinates, one in each row. Rows may differ in length."""
        rows = as_rows("x", sequences)
        counts, process = frequencies(weights, len(rows)), self
        lengths = np.full(len(rows), rows.shape[1]) if isinstance(rows, np.ndarray) else np.array(list(map(len, rows)))
        for length in np.unique(lengths).tolist():
            which = np.flatnonzero(lengths == length)
            sites = np.arange(1, length + self.observed["start"])
            try:
                same = points("x", rows if isinstance(rows, np.ndarray) else [rows[k] for k in which])
                process = process._add({"sites": sites, "rows": same, "weights": counts[which], "known": {}})
            except ValueError as error:
                raise ValueError(_renumbered(str(error), which)) from None
        return process

    def at(self, size: int) -> Posterior | Stitched:
        """The posterior of the first `size` coordinates."""
        return self._at(_positions(size))

    def moments(self, size: int) -> tuple[Any, Any]:
        """The posterior mean and variance of each of the first `size` coordinates."""
        return self._moments(_positions(size))

    def _index(self, positions: list[int]) -> Any:
        return positions if self.model.system == "Subsets" else len(positions)

    def _cut(self, rows: np.ndarray, size: int) -> np.ndarray:
        return self.model.call("project_data", [rows, self._index(list(range(size)))], {})

    def _stages(self, longest: int) -> Iterator[tuple[int, int, np.ndarray, np.ndarray]]:
        """From the end: (start, stop, rows, weights), where the rows are all that cover coordinates start..stop - 1."""
        by_size: dict[int, list] = {}
        for batch in self.batches:
            by_size.setdefault(min(len(batch["sites"]), longest), []).append((batch["rows"], batch["weights"]))
        sizes, carried = sorted(by_size, reverse=True), list[Any]()
        for stop, start in zip(sizes, [*sizes[1:], 0], strict=True):
            parts = [*carried, *by_size[stop]]
            width = stop - self.observed["start"] + 1
            rows = np.concatenate([part if part.shape[1] == width else self._cut(part, stop) for part, _ in parts])
            carried = [(rows, np.concatenate([weights for _, weights in parts]))]
            yield start, stop, rows, carried[0][1]

    def _posterior(self, size: int, rows: np.ndarray, weights: np.ndarray) -> Posterior:
        return self._updated(self._prior(_positions(size), size), rows, weights)

    def _independent(self, sites: np.ndarray) -> list[tuple[np.ndarray, Posterior, np.ndarray]]:
        spans = [(start, stop, self._posterior(stop, *data)) for start, stop, *data in self._stages(len(sites))]
        if spans[0][1] < len(sites):
            spans.append((spans[0][1], len(sites), self._prior(sites, len(sites))))
        return [(np.arange(start, stop), posterior, np.arange(start, stop)) for start, stop, posterior in spans]

    def _independent_evidence(self) -> float:
        total = 0.0
        for start, stop, rows, weights in self._stages(max(len(batch["sites"]) for batch in self.batches)):
            total += self._posterior(stop, rows, weights).log_evidence
            total -= self._posterior(start, self._cut(rows, start), weights).log_evidence if start else 0.0
        return total


def _renumbered(message: str, rows: np.ndarray) -> str:
    """A message about some of the rows, with the numbers that they have among all."""
    return re.sub(r"\bx_*\[(\d+)", lambda match: f"x[{rows[int(match[1])]}", message)


def _positions(size: int) -> np.ndarray:
    if not isinstance(size, int | np.integer) or size < 1:
        raise ValueError(f"size is {size!r}, but must be a positive integer")
    return np.arange(1, size + 1)


def as_rows(name: str, table: Any) -> Any:
    """A two-dimensional array, or a list of rows that may differ in length."""
    rows = np.asarray(table) if hasattr(table, "__array__") else list(table)
    if isinstance(rows, np.ndarray) and rows.ndim == 2:
        return rows
    if not all(hasattr(row, "__len__") and not isinstance(row, str) for row in rows):
        raise ValueError(f"{name} must have a row for each observation")
    return list(rows)
