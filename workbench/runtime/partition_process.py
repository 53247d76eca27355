"""Random measures: the limit over all finite partitions."""

from typing import Any, NamedTuple, Self

import numpy as np

from workbench.runtime.base_measures import NULL_MASS, base_of, masses, underflows
from workbench.runtime.interval_masses import has_atoms
from workbench.runtime.kept_data import Data, finite, floats, frequencies, is_text, joined, refuse_first
from workbench.runtime.modules import ModelLike
from workbench.runtime.partitioning import Blocks, Groups, Intervals, Partition, partition_of, tally
from workbench.runtime.posterior import Posterior
from workbench.runtime.process import Given, Process
from workbench.runtime.showing.measure_plots import Seen, draw_measure
from workbench.runtime.stitched import Stitched
from workbench.runtime.watched_windows import refined, through_windows


class Pattern(NamedTuple):
    """Distinct points with the amount at each. `weights` has one entry: how many observations they are."""

    points: np.ndarray
    amounts: np.ndarray
    weights: np.ndarray
    known: dict[str, np.ndarray]
    window: np.ndarray | None = None  # the interval that was watched, if that was not the whole line


class PartitionProcess(Process[Pattern, Partition]):
    """Vector variables are given as measures, or as functions of a block: f(low, high) or f(labels).

    If the model observes which block a draw fell in, `update` takes the draws. If it observes an amount in each
    block, one call of `update` is one observation: a pattern of points, each with a mark that is 1 by default.
    """

    systems = ("Partitions",)
    coarsens = takes_dates = True
    batch_type = Pattern

    def __init__(self, model: ModelLike, /, **functions: Given) -> None:
        super().__init__(model, **functions)
        if self.observed["shape"] != "vector" or not self.observed["additive"]:
            raise ValueError(f"{self.model.name} does not observe amounts that add up over blocks")

    @property
    def _draws(self) -> bool:
        return self.observed["coding"] == "labels"

    def update(self, values: Data, /, *, weights: Data | None = None, marks: Data | None = None, **known: Any) -> Self:
        """`weights` counts each draw; `marks` are the points' amounts; `known` are this observation's known scalars.

        A pattern's `window` is the interval [low, high) that was watched. It says nothing of what lies outside.
        """
        window = known.pop(self.model.options["window"], None)
        if (marks if self._draws else weights) is not None:
            raise TypeError(f"{self.model.name} takes {'weights, not marks' if self._draws else 'marks, not weights'}")
        self.model.accept(known, ("known",))
        _, given = self._admit({"x": values, "weights": weights, "marks": marks})
        found = self._placed("x", given["x"])
        if found.ndim != 1:
            raise ValueError(f"x has shape {found.shape}, but must have shape (n,)")
        amounts = frequencies(given["weights"], len(found)) if marks is None else finite("marks", given["marks"])
        if amounts.shape != found.shape:
            raise ValueError(f"marks has shape {amounts.shape}, but there are {len(found)} points")
        distinct, totals = _pooled(found, amounts)
        weight = np.array([totals.sum() if self._draws else 1.0])
        own = {name: floats(name, known[name]) for name in known}
        return self._add(
            Pattern(distinct, totals, weight, own, None if window is None else self._window(window, found))
        )

    def _window(self, window: Data, found: np.ndarray) -> np.ndarray:
        if self._draws or self.model.structure["kind"] != "independent" or is_text(found) and len(found):
            raise TypeError(f"a window needs points on the line in independent blocks, which {self.model.name} lacks")
        ends = self.clock.numbers("window", window) if self.clock else floats("window", window)
        if ends.shape != (2,) or not ends[0] < ends[1]:
            raise ValueError("a window is a pair (low, high), with low below high")
        low, high = self._as_given(ends)
        outside = (found < ends[0]) | (found >= ends[1])
        refuse_first("x", self._as_given(found), outside, f"in the window that was watched, [{low}, {high})")
        return ends

    def _add(self, batch: Pattern) -> Self:
        """Amounts are checked here with a block for each point, and again on each partition that is asked for."""
        known = self.model.having("known")
        if not self._draws and all(self.model.variables[name]["shape"] == "scalar" for name in known):
            row = batch.amounts if len(batch.amounts) else np.zeros(1)
            self.model.call("statistic", [row[None]], self.functions | batch.known, size=len(row))
        return super()._add(batch)

    def at(self, *, cuts: Data | None = None, edges: Data | None = None, blocks: Blocks | None = None) -> Any:
        """The posterior on the line cut at `cuts`, on the intervals between `edges`, or on `blocks` of labels.

        Intervals are closed on the left. Blocks must cover everything, unless the model's blocks are independent.
        """
        return self._on(partition_of(cuts, edges, blocks, self.clock))

    def _on(self, partition: Partition) -> Any:
        patterns = self._patterns()
        has_windows = any(pattern.window is not None for pattern in patterns)
        found = self._in_windows(partition, patterns) if has_windows else self._in_whole(partition, patterns)
        return found._with(_coordinates=partition)

    def _in_windows(self, partition: Partition, patterns: list[Pattern]) -> Posterior | Stitched:
        if not isinstance(partition, Intervals):
            raise TypeError("patterns that were watched through windows need cuts or edges, not blocks")
        windows = [np.array([-np.inf, np.inf]) if each.window is None else each.window for each in patterns]
        pieces = refined(partition, windows)
        amounts = np.array([tally(pieces, pattern.points, pattern.amounts) for pattern in patterns])

        def update(posterior: Posterior, watchers: np.ndarray, here: np.ndarray) -> Posterior:
            if not any(patterns[watcher].known for watcher in watchers):
                return posterior.update(amounts[np.ix_(watchers, here)]) if len(watchers) else posterior
            for watcher in watchers:
                posterior = posterior.update(amounts[watcher, here][None], **patterns[watcher].known)
            return posterior

        prior = self._prior(pieces, pieces.size)
        found = through_windows(prior, partition, pieces, windows, update)._with(n=self.n)
        return self._with_null_blocks(prior, found, pieces, patterns)

    def _in_whole(self, partition: Partition, patterns: list[Pattern]) -> Posterior:
        prior = posterior = self._prior(partition, partition.size)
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

    def _with_null_blocks(self, prior: Posterior, posterior: Any, partition: Partition, patterns: list[Pattern]) -> Any:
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

    def _seen(self) -> tuple[np.ndarray, np.ndarray]:
        """The distinct points of all batches, and the total amount at each."""
        amounts = np.concatenate([np.empty(0), *(batch.amounts for batch in self.batches)])
        found, totals = _pooled(joined("points", [batch.points for batch in self.batches]), amounts)
        return found[totals != 0], totals[totals != 0]

    def _chances(self, partition: Partition) -> np.ndarray:
        """The log predictive chance of each block."""
        if not self._draws:
            raise TypeError(
                f"{self.model.name} observes patterns, not single values: ask the posterior `at` a partition"
            )
        return self._on(partition).log_predictive(np.arange(partition.size))

    def predictive_cdf(self, values: Data, /) -> np.ndarray:
        """The chance that a new draw is at most each value."""
        asked = self.clock.numbers("x", values) if self.clock else finite("x", values)
        cuts, back = np.unique(asked, return_inverse=True)
        before = np.exp(self._chances(Intervals(np.r_[-np.inf, cuts, np.inf]))).cumsum()[:-1]
        exactly = np.exp(self._chances(Groups([*cuts.tolist(), ...])))[:-1]
        chances = np.minimum(before + exactly, 1)
        return np.where(chances < 4 * len(cuts) * NULL_MASS, 0.0, chances)[back].reshape(asked.shape)

    def log_predictive(self, values: Data, /) -> np.ndarray:
        """The log chance that a new draw is each value. Under a continuous base, a new value gets its log density."""
        asked, bases = (
            self._placed("x", values),
            [base_of(self.functions[n]) for n in self.functions if self.model.axes(n)],
        )
        is_continuous = [hasattr(base, "logpdf") and not has_atoms(base) for base in bases]
        if any(is_continuous) and (len(bases) > 1 or is_text(asked)):
            raise ValueError("a predictive density needs numbers, and a prior that is given by one measure")
        atoms = self._seen()[0] if any(is_continuous) else np.unique(asked)
        partition = Groups([*atoms.tolist(), ...])
        blocks = partition.blocks_of(asked.ravel()).reshape(asked.shape)
        logs = self._chances(partition)[blocks]
        logs = np.where(logs < np.log(NULL_MASS) + 1, -np.inf, logs)  # only a block of measure 0 comes so low
        return logs + np.where(blocks == len(atoms), bases[0].logpdf(asked), 0) if any(is_continuous) else logs

    def _usual_partition(self, count: int, is_curve: bool = False) -> Partition:
        """The commonest labels; or intervals with equal shares of the draws, or of equal lengths for patterns."""
        found, amounts = self._seen()
        ends = [end for batch in self.batches if batch.window is not None for end in batch.window if np.isfinite(end)]
        if not len(found) and len(ends) < 2:
            raise ValueError("there are no observations to suggest blocks: give cuts, edges or blocks, as to `at`")
        if is_text(found):
            return Groups([*found[np.argsort(-amounts, kind="stable")[: 2 * count]].tolist(), ...])
        if self._draws:
            cuts = found[np.searchsorted(amounts.cumsum(), amounts.sum() * np.arange(1, count) / count)]
            grid = np.linspace(found[0], found[-1], 2 * count * is_curve)
            return Intervals(np.r_[-np.inf, np.union1d(cuts, grid), np.inf], self.clock)
        low, high = min([*found[:1], *ends]), max([*np.nextafter(found[-1:], np.inf), *ends])
        edges = np.linspace(low, high if high - low > 1e-9 * abs(low) else low + 1, count + 1)
        if self.clock and not ends and (high - low) * self.clock.unit > 100 * 86400:  # whole days read better
            day = 86400 / self.clock.unit
            edges = day * np.rint(np.linspace(np.floor(low / day), np.ceil(high / day), count + 1))
        is_apart = abs(edges[:, None] - ends).min(1, initial=np.inf) > (edges[1] - edges[0]) / 3
        is_apart[[0, -1]] = True
        edges = np.union1d(edges[is_apart], ends)
        is_whole = self.model.structure["kind"] != "independent"
        return Intervals(np.r_[-np.inf, edges[1:-1], np.inf] if is_whole else edges, self.clock)

    def _usual(self) -> Any:
        return self._on(self._usual_partition(10))

    def plot(self, ax: Any = None, *, level: float = 0.95, data: bool = True, label: str = "", **index: Any) -> Any:
        """A random distribution function or an intensity in its pointwise band, over the `data`; or labels' masses.

        The partition is given as to `at`, or else suits the data.
        """
        found, amounts = self._seen()
        if index:
            cuts, edges, blocks = (index.pop(key, None) for key in ("cuts", "edges", "blocks"))
            partition = partition_of(cuts, edges, blocks, self.clock, **index)
        else:
            partition = self._usual_partition(200 if self._draws and not is_text(found) else 15, is_curve=True)
        watching = [batch.window for batch in self.batches]
        seen = Seen(found, amounts, self.n, watching) if data and self.n else None
        return draw_measure(ax, self._on(partition), partition, self._draws, seen, level, label)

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
