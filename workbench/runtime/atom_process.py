"""Random measures that are given by a Levy density, and observed through counts at their atoms."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from workbench.runtime.base_measures import masses
from workbench.runtime.intake import _agreed, _has, _labels_of, _read
from workbench.runtime.kept_data import Data, finite, frequencies, is_text, joined, points
from workbench.runtime.partitioning import Blocks, Partition, partition_of
from workbench.runtime.process import Given, Process
from workbench.runtime.showing.summary_tables import Summary, label_text
from workbench.runtime.summaries import plots


class Counts(NamedTuple):
    """The entries of the table of observations by atoms that are not 0, and the weight of each of its rows."""

    rows: np.ndarray
    atoms: np.ndarray
    counts: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True)
class _Table:
    """That table for a module, which reads it as a sparse matrix or as a dense one."""

    row: np.ndarray
    col: np.ndarray
    data: np.ndarray
    shape: tuple[int, int]

    def tocoo(self) -> "_Table":
        return self

    def __array__(self, dtype: object = None, copy: object = None) -> np.ndarray:
        table = np.zeros(self.shape)
        table[self.row, self.col] = self.data
        return table


class AtomProcess(Process[Counts, Partition]):
    """Vector variables are given as measures, or as functions of a block. An atom is a number or a label."""

    systems = ("Partitions",)
    coarsens = of_atoms = True
    batch_type = Counts
    _example = np.empty(0)  # an atom that has been seen, which shows whether atoms are text
    _latest_counts = frozenset[float]()  # those of the last batch, which the module has accepted

    def update(self, observations: Data, /, *, atoms: Data | None = None, weights: Data | None = None) -> Self:
        """Each observation lists its atoms, each as often as it counts it, or maps them to their counts.

        Or they are a table with a column for each of the `atoms`. A sparse matrix, and an array or a frame of 0 and 1,
        are read so without being told: their atoms are the columns' names, or else their numbers from 0.
        """
        _, given = self._admit({"observations": observations, "weights": weights})
        if table := _as_table(given["observations"], atoms):
            count, rows, found, counts = table
            shares = frequencies(given["weights"], count)
            kept = shares[rows] > 0
            return self._add(Counts(rows[kept], found[kept], counts[kept], shares))
        counted = [_counted(f"observations[{k}]", each) for k, each in enumerate(_rows(given["observations"]))]
        found = points("atoms", [atom for pairs in counted for atom, _ in pairs])
        counts = finite("counts", [count for pairs in counted for _, count in pairs])
        if found.ndim != 1 or counts.ndim != 1:
            raise ValueError("an atom is one number or one label, and its count is one number")
        rows = np.repeat(np.arange(len(counted)), list(map(len, counted)))
        shares = frequencies(given["weights"], len(counted))
        kept = (counts != 0) & (shares[rows] > 0)
        return self._add(Counts(rows[kept], found[kept], counts[kept], shares))

    def _add(self, batch: Counts) -> Self:
        if len(self._example) and len(batch.atoms) and is_text(self._example) != is_text(batch.atoms):
            raise ValueError("atoms are all numbers, or all text")
        counts = frozenset(np.unique(batch.counts).tolist())
        if not counts <= self._latest_counts:
            self._check_counts(batch)
        example = batch.atoms[:1] if len(batch.atoms) else self._example
        return super()._add(batch)._with(_example=example, _latest_counts=counts)

    def _check_counts(self, batch: Counts) -> None:
        """The module checks each distinct count once, in the order in which they first occur."""
        for entry in np.sort(np.unique(batch.counts, return_index=True)[1]):
            try:
                self.model.call("tally", [batch.counts[entry].reshape(1, 1)], self.functions, size=1)
            except ValueError as error:
                place = f"the count of the atom {batch.atoms[entry].item()!r} in observations[{batch.rows[entry]}]"
                head, found, rest = str(error).partition("[0, 0]")
                raise ValueError(place + rest if found else head) from None

    @property
    def atoms(self) -> np.ndarray:
        """Those that have been seen, in order. What `at` says of seen atoms is in this order too."""
        return np.unique(joined("atoms", [batch.atoms for batch in self.batches]))

    def at(self, *, cuts: Data | None = None, edges: Data | None = None, blocks: Blocks | None = None) -> Any:
        """The module's `Atoms` on a partition, given as to `PartitionProcess.at`. It must hold each seen atom."""
        partition, seen = partition_of(cuts, edges, blocks), _one_batch(list(self.batches))
        atoms, columns = np.unique(seen.atoms, return_inverse=True)
        places = partition.blocks_of(atoms)
        if (places == partition.size).any():
            raise ValueError(f"the blocks leave out the atom {atoms[places.argmax()].item()!r}")
        table = _Table(seen.rows, columns, seen.counts, (len(seen.weights), len(atoms)))
        values = self._values(partition, partition.size)
        return self.model.call("posterior", [table], values, blocks=places, weights=seen.weights)

    def summary(self, *, level: float = 0.95, **partition: Any) -> Summary:  # type: ignore[override]
        """For each seen atom, its total `count` and the law of its jump. The partition is one block by default."""
        whole = {"blocks": [...]} if is_text(self._example) else {"cuts": []}
        law, seen = self.at(**partition or whole), _one_batch(list(self.batches))
        atoms, columns = np.unique(seen.atoms, return_inverse=True)
        counts = np.bincount(columns, seen.counts * seen.weights[seen.rows], len(atoms))
        lower, upper = law.interval(level)
        found = {"count": counts, "mean": law.mean(), "sd": np.sqrt(law.variance()), "lower": lower, "upper": upper}
        return Summary({"atom": atoms}, found, f"{100 * level:g}% equal-tailed intervals")

    def plot(self, ax: Any = None, *, level: float = 0.95, data: bool = True, label: str = "", **partition: Any) -> Any:
        """The seen atoms' jumps, from the largest. The `data` are their counts per observation."""
        table = self.summary(level=level, **partition)
        order = np.argsort(-table["mean"], kind="stable")
        ends = [table[name][None, order] for name in ("lower", "mean", "upper")]
        names, shares = list(map(label_text, table["atom"][order])), table["count"][order] / self.n if data else None
        return plots().intervals(ax, f"jump: mean and {100 * level:g}% interval", names, [label], *ends, "atom", shares)

    def _evaluate(self, name: str, given: Given, index: Partition) -> np.ndarray:
        return masses(name, given, index, self.model.variables[name]["additive"]).inside


def _as_table(observations: Any, atoms: Data | None) -> tuple[int, np.ndarray, np.ndarray, np.ndarray] | None:
    """If the observations are a table of counts: its number of rows, and the row, atom and value of each count."""
    if _has(observations, "tocoo"):
        sparse = observations.tocoo(copy=True)
        sparse.sum_duplicates()
        shape, rows, columns, counts = sparse.shape, sparse.row, sparse.col, finite("counts", sparse.data)
    else:
        if atoms is None and not (_has(observations, "columns") or getattr(observations, "ndim", 0) == 2):
            return None
        observations = observations.compute() if _has(observations, "__dask_graph__") else observations
        table = _read("observations", observations)
        if atoms is None and (table.dtype.kind in "UT" or table.size < 2 or not np.isin(table, (0, 1)).all()):
            return None
        if (table := finite("observations", table)).ndim != 2:
            raise ValueError(f"the observations have shape {table.shape}, but need a column for each atom")
        shape, (rows, columns), counts = table.shape, np.nonzero(table), table[table != 0]
    named = _labels_of(observations)[1] if atoms is None else atoms
    found = np.arange(shape[1]) if named is None else points("atoms", named)
    if found.shape != shape[1:] or len(np.unique(found)) < len(found):
        raise ValueError(f"the table has {shape[1]} columns, which need as many distinct atoms")
    _agreed(_agreed({}, "the atoms", found.tolist()), "the observations", _labels_of(observations)[1])
    kept = counts != 0
    return shape[0], rows[kept].astype(np.intp), found[columns[kept]], counts[kept]


def _rows(observations: Any) -> Iterable[object]:
    """The observations one by one. A frame would give its columns or their names instead."""
    if _has(observations, "__dask_graph__"):
        observations = observations.compute()
    if _has(observations, "items") and not _has(observations, "__array__"):
        raise ValueError("give a list of observations, each a collection of atoms or a mapping from atoms to counts")
    if _has(observations, "columns"):
        return points("observations", observations).tolist()
    return observations.to_pylist() if _has(observations, "to_pylist") else observations


def _counted(name: str, observation: Any) -> list[tuple[object, object]]:
    """The pairs (atom, count) of one observation. A pandas series maps its index to counts.

    If that index is of whole numbers, it may be row numbers. Values that cannot be counts are then the atoms.
    """
    if isinstance(observation, str | bytes) or not isinstance(observation, Iterable):
        raise ValueError(f"{name} must be a collection of atoms, or a mapping from atoms to counts")
    index = observation.index if _has(observation, "reindex") and _has(observation, "items") else None  # type: ignore[attr-defined]
    if index is not None and index.dtype.kind in "iu":
        observation = _read(name, observation)
        may_count = observation.dtype.kind in "iubf" and (observation % 1 == 0).all() and observation.size
        if may_count:
            raise ValueError(
                f"{name} is a series of whole numbers, by whole numbers, which may list atoms or count them: "
                "give its `tolist()` or its `to_dict()`"
            )
    if hasattr(observation, "items"):
        pairs = list(observation.items())
        if len(dict(pairs)) < len(pairs):
            raise ValueError(f"{name} gives an atom two counts")
        return pairs
    atoms = _read(name, observation).tolist() if _has(observation, "__array__") else observation
    return list(Counter(atoms).items())


def _one_batch(batches: list[Counts]) -> Counts:
    firsts = np.cumsum([0, *(len(batch.weights) for batch in batches)])
    return Counts(
        np.concatenate([np.empty(0, np.intp), *(first + b.rows for first, b in zip(firsts, batches, strict=False))]),
        joined("atoms", [batch.atoms for batch in batches]),
        np.concatenate([np.empty(0), *(batch.counts for batch in batches)]),
        np.concatenate([np.empty(0), *(batch.weights for batch in batches)]),
    )
