"""Random measures that are given by a Levy density, and observed through counts at their atoms."""

from collections import Counter
from typing import Any, Self

import numpy as np

from workbench.runtime.arrays import frequencies, points
from workbench.runtime.measures import Partition, masses, partition_of
from workbench.runtime.process import Batch, Process


class AtomProcess(Process):
    """Vector variables are given as measures, or as functions of a block. An atom is a number or a label."""

    systems = ("Partitions",)
    coarsens = of_atoms = True

    def update(self, observations: Any, /, *, weights: Any = None) -> Self:
        """Each observation lists its atoms, each as often as it counts it, or maps them to their counts."""
        if any(isinstance(each, str) or not hasattr(each, "__iter__") for each in observations):
            raise ValueError("each observation is a collection of atoms, or a mapping from atoms to counts")
        counters = [Counter(each) for each in observations]
        found = points("atoms", [atom for counter in counters for atom in counter])
        counts = points("counts", [count for counter in counters for count in counter.values()])
        rows = np.repeat(np.arange(len(counters)), list(map(len, counters)))
        shares = frequencies(weights, len(counters))
        kept = (counts != 0) & (shares[rows] > 0)
        return self._add({"rows": rows[kept], "atoms": found[kept], "counts": counts[kept], "weights": shares})

    def _add(self, batch: Batch) -> Self:
        if len({each["atoms"].dtype.kind == "U" for each in (*self.batches, batch) if len(each["atoms"])}) > 1:
            raise ValueError("atoms are all numbers, or all text")
        try:
            self.model.call("tally", [_table([batch])], self.functions, weights=batch["weights"], size=1)
        except ValueError as error:
            raise ValueError(f"with a column for each of these observations' atoms, in order: {error}") from None
        return super()._add(batch)

    @property
    def atoms(self) -> np.ndarray:
        """Those that have been seen, in order. What `at` says of seen atoms is in this order too."""
        return _atoms(self.batches)

    def at(self, *, cuts: Any = None, edges: Any = None, blocks: Any = None) -> Any:
        """The module's `Atoms` on a partition, given as to `PartitionProcess.at`. It must hold each seen atom."""
        partition, atoms = partition_of(cuts, edges, blocks), self.atoms
        places = partition.blocks_of(atoms)
        if (places == partition.size).any():
            raise ValueError(f"the blocks leave out the atom {atoms[places.argmax()].item()!r}")
        weights = np.concatenate([np.empty(0), *(batch["weights"] for batch in self.batches)])
        values = self._values(partition, partition.size)
        return self.model.call("posterior", [_table(self.batches)], values, blocks=places, weights=weights)

    def _evaluate(self, name: str, given: Any, index: Partition) -> Any:
        return masses(given, index, self.model.variables[name]["additive"])[0]


def _atoms(batches: Any) -> np.ndarray:
    return np.unique(np.concatenate([batch["atoms"] for batch in batches if len(batch["atoms"])] or [np.empty(0)]))


def _table(batches: Any) -> np.ndarray:
    """The counts, with a row for each observation and a column for each atom."""
    atoms, first = _atoms(batches), 0
    table = np.zeros((sum(len(batch["weights"]) for batch in batches), len(atoms)))
    for batch in batches:
        table[first + batch["rows"], np.searchsorted(atoms, batch["atoms"].astype(atoms.dtype))] = batch["counts"]
        first += len(batch["weights"])
    return table
