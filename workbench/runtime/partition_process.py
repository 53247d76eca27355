"""Random measures: the limit over all finite partitions."""

from typing import NamedTuple, Self

import numpy as np

from workbench.runtime.base_measures import NULL_MASS, masses, underflows
from workbench.runtime.kept_data import Data, finite, floats, frequencies, is_text, joined, points
from workbench.runtime.modules import ModelLike
from workbench.runtime.partitioning import Blocks, Groups, Partition, partition_of, tally
from workbench.runtime.posterior import Posterior
from workbench.runtime.process import Given, Process


class Pattern(NamedTuple):
    """Distinct points with the amount at each. `weights` has one entry: how many observations they are."""

    points: np.ndarray
    amounts: np.ndarray
    weights: np.ndarray
    known: dict[str, np.ndarray]


class PartitionProcess(Process[Pattern, Partition]):
    """Vector variables are given as measures, or as functions of a block: f(low, high) or f(labels).

    If the model observes which block a draw fell in, `update` takes the draws. If it observes an amount in each
    block, one call of `update` is one observation: a pattern of points, each with a mark that is 1 by default.
    """

    systems = ("Partitions",)
    coarsens = True
    batch_type = Pattern

    def __init__(self, model: ModelLike, /, **functions: Given) -> None:
        super().__init__(model, **functions)
        if self.observed["shape"] != "vector" or not self.observed["additive"]:
            raise ValueError(f"{self.model.name} does not observe amounts that add up over blocks")

    @property
    def _draws(self) -> bool:
        return self.observed["coding"] == "labels"

    def update(
        self, values: Data, /, *, weights: Data | None = None, marks: Data | None = None, **known: float
    ) -> Self:
        """`weights` counts each draw; `marks` are the points' amounts; `known` are this observation's known scalars."""
        if (marks if self._draws else weights) is not None:
            raise TypeError(f"{self.model.name} takes {'weights, not marks' if self._draws else 'marks, not weights'}")
        self.model.accept(known, ("known",))
        _, given = self._admit({"x": values, "weights": weights, "marks": marks})
        found = points("x", given["x"])
        if found.ndim != 1:
            raise ValueError(f"x has shape {found.shape}, but must have shape (n,)")
        amounts = frequencies(given["weights"], len(found)) if marks is None else finite("marks", given["marks"])
        if amounts.shape != found.shape:
            raise ValueError(f"marks has shape {amounts.shape}, but there are {len(found)} points")
        distinct, totals = _pooled(found, amounts)
        weight = np.array([totals.sum() if self._draws else 1.0])
        return self._add(Pattern(distinct, totals, weight, {name: floats(name, known[name]) for name in known}))

    def _add(self, batch: Pattern) -> Self:
        """Amounts are checked here with a block for each point, and again on each partition that is asked for."""
        known = self.model.having("known")
        if not self._draws and all(self.model.variables[name]["shape"] == "scalar" for name in known):
            row = batch.amounts if len(batch.amounts) else np.zeros(1)
            self.model.call("statistic", [row[None]], self.functions | batch.known, size=len(row))
        return super()._add(batch)

    def at(self, *, cuts: Data | None = None, edges: Data | None = None, blocks: Blocks | None = None) -> Posterior:
        """The posterior on the line cut at `cuts`, on the intervals between `edges`, or on `blocks` of labels.

        Intervals are closed on the left. Blocks must cover everything, unless the model's blocks are independent.
        """
        partition = partition_of(cuts, edges, blocks)
        prior = posterior = self._prior(partition, partition.size)
        patterns = self._patterns()
        for pattern in patterns:
            amounts = tally(partition, pattern.points, pattern.amounts)
            self._require_cover(amounts[-1] != 0, "some observations")
            rows, weights = (np.arange(partition.size), amounts[:-1]) if self._draws else (amounts[None, :-1], None)
            posterior = self._updated(posterior, rows, weights, pattern.known)
        if isinstance(partition, Groups) and is_text(partition.labels) and len(partition.labels) == partition.size:
            posterior = posterior._with(columns={"the blocks": partition.labels.tolist()})
        return self._with_null_blocks(prior, posterior, partition, patterns)

    def _patterns(self) -> list[Pattern]:
        """The batches. Draws are joined into one, so that the work on the blocks is done once."""
        batches = list(self.batches)
        if not self._draws or len(batches) < 2 or any(batch.known for batch in batches):
            return batches
        amounts = np.concatenate([batch.amounts for batch in batches])
        return [Pattern(joined("draws", [batch.points for batch in batches]), amounts, np.array([self.n]), {})]

    def _with_null_blocks(
        self, prior: Posterior, posterior: Posterior, partition: Partition, patterns: list[Pattern]
    ) -> Posterior:
        """The posterior, with its evidence put right if a point lies in a block whose mass is held as `NULL_MASS`."""
        for name, value in (prior.hyperparameters._asdict() | prior.known).items():
            if np.ndim(value) != 1 or not (is_null := np.r_[value == NULL_MASS, False]).any():
                continue
            seen = joined("points", [pattern.points[pattern.amounts != 0] for pattern in patterns])
            if len(stray := seen[is_null[partition.blocks_of(seen)]]):
                if not underflows(self.functions[name], stray):
                    return posterior._with(_evidence=-np.inf)
                reason = f"the mass that {name} gives the block of {stray[0].item()!r} is too small for a float"
                posterior = posterior._with(_evidence=f"there is no log evidence: {reason}")
        return posterior

    def _evaluate(self, name: str, given: Given, index: Partition) -> np.ndarray:
        found = masses(name, given, index, self.model.variables[name]["additive"])
        self._require_cover(found.outside > 1e-12, f"some of the mass of {name}")
        return found.inside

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
