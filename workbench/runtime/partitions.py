"""Random measures: the limit over all finite partitions."""

from typing import Any, Self

import numpy as np

from workbench.runtime.arrays import floats, frequencies, points, refuse_first
from workbench.runtime.measures import NULL_MASS, Partition, masses, partition_of, tally
from workbench.runtime.modules import ModelLike
from workbench.runtime.posterior import Posterior
from workbench.runtime.process import Batch, Process


class PartitionProcess(Process):
    """Vector variables are given as measures, or as functions of a block: f(low, high) or f(labels).

    If the model observes which block a draw fell in, `update` takes the draws. If it observes an amount in each
    block, one call of `update` is one observation: a pattern of points, each with a mark that is 1 by default.
    """

    systems = ("Partitions",)
    coarsens = True

    def __init__(self, model: ModelLike, /, **functions: Any) -> None:
        super().__init__(model, **functions)
        if self.observed["shape"] != "vector" or not self.observed["additive"]:
            raise ValueError(f"{self.model.name} does not observe amounts that add up over blocks")

    @property
    def _draws(self) -> bool:
        return self.observed["coding"] == "labels"

    def update(self, values: Any, /, *, weights: Any = None, marks: Any = None, **known: float) -> Self:
        """`weights` counts each draw; `marks` are the points' amounts; `known` are this observation's known scalars."""
        found = points("x", values)
        if found.ndim != 1:
            raise ValueError(f"x has shape {found.shape}, but must have shape (n,)")
        if (marks if self._draws else weights) is not None:
            raise TypeError(f"{self.model.name} takes {'weights, not marks' if self._draws else 'marks, not weights'}")
        self.model.accept(known, ("known",))
        amounts = frequencies(weights, len(found)) if marks is None else floats(marks)
        if amounts.shape != found.shape:
            raise ValueError(f"marks has shape {amounts.shape}, but there are {len(found)} points")
        refuse_first("marks", amounts, ~np.isfinite(amounts), "a finite number")
        distinct, totals = _pooled(found, amounts)
        weight = np.array([totals.sum() if self._draws else 1.0])
        return self._add({"points": distinct, "amounts": totals, "weights": weight, "known": known})

    def _add(self, batch: Batch) -> Self:
        """Amounts are checked here with a block for each point, and again on each partition that is asked for."""
        if not self._draws and all(
            self.model.variables[name]["shape"] == "scalar" for name in self.model.having("known")
        ):
            row = batch["amounts"] if len(batch["amounts"]) else np.zeros(1)
            self.model.call("statistic", [row[None]], self.functions | batch["known"], size=len(row))
        return super()._add(batch)

    def at(self, *, cuts: Any = None, edges: Any = None, blocks: Any = None) -> Posterior:
        """The posterior on the line cut at `cuts`, on the intervals between `edges`, or on `blocks` of labels.

        Intervals are closed on the left. Blocks must cover everything, unless the model's blocks are independent.
        """
        partition = partition_of(cuts, edges, blocks)
        posterior, impossible = self._prior(partition, partition.size), False
        arrays = [value for value in (*posterior.hyperparameters, *posterior.known.values()) if np.ndim(value)]
        null = np.any([array == NULL_MASS for array in arrays], 0)
        for batch in self.batches:
            amounts = tally(partition, batch["points"], batch["amounts"])
            self._require_cover(amounts[-1] != 0, "some observations")
            impossible |= bool(np.any(null & (amounts[:-1] != 0)))
            rows, weights = (np.arange(partition.size), amounts[:-1]) if self._draws else (amounts[None, :-1], None)
            posterior = self._updated(posterior, rows, weights, batch["known"])
        return posterior._with(_evidence=-np.inf) if impossible else posterior

    def _evaluate(self, name: str, given: Any, index: Partition) -> Any:
        found, outside = masses(given, index, self.model.variables[name]["additive"])
        self._require_cover(outside > 1e-12, f"some of the mass of {name}")
        return found

    def _require_cover(self, left_out: bool, what: str) -> None:
        if left_out and self.model.structure["kind"] != "independent":
            raise ValueError(f"the blocks leave out {what}; use cuts, or add the block `...` for all other labels")


def _pooled(found: np.ndarray, amounts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct points, and the total amount at each."""
    if (amounts == 1).all():  # sorting values is much faster than sorting their positions
        distinct, counts = np.unique(found, return_counts=True)
        return distinct, counts.astype(float)
    distinct, back = np.unique(found, return_inverse=True)
    return distinct, np.bincount(back, amounts, len(distinct))
