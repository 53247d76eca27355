"""Online change points (Adams and MacKay, 2007): each segment of a stream draws its parameter afresh from the prior.

The joint probability of the stream and a last segment that starts at s is that of a change at s, times the segment's
evidence. A block of values is taken at a time, so that the module finds the evidence of many segments in one call.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from workbench.runtime.groups.group_statistics import GroupTable, InTurn, Together, rows_at, statistics_of
from workbench.runtime.history import History
from workbench.runtime.kept_data import Data, whole_number
from workbench.runtime.showing.summary_tables import Summary
from workbench.runtime.summaries import Immutable, plots

_BLOCK = 32


class _Runs(NamedTuple):
    """The places at which the current segment may have started."""

    starts: np.ndarray
    log_before: np.ndarray  # of the values before the start, and a change there
    best_before: np.ndarray  # the same under the likeliest earlier changes alone
    table: GroupTable  # the statistics since the start
    log_chances: np.ndarray


class _Steps(NamedTuple):
    """What was known after each value of a block."""

    log_evidence: np.ndarray
    likeliest_start: np.ndarray
    best_start: np.ndarray  # of the last segment in the likeliest segmentation
    values: np.ndarray  # if they are numbers, for a plot


class ChangePoints(Immutable):
    """What `Posterior.change_points` gives. `update` takes more of the stream."""

    n: int = 0
    discarded: float = 0.0  # the sum of the chances that starts had when they were pruned
    _runs: _Runs | None = None
    _best: float  # the log probability of the stream with its likeliest segmentation
    _prior: Any  # a `Posterior`
    _steps: History[_Steps]
    chance: float
    prune: float
    most: int | None

    def __init__(self, prior: Any, chance: float, prune: float, most: int | None) -> None:
        if not 0 < chance < 1:
            raise ValueError(f"the chance of a change is {chance!r}, but must lie strictly between 0 and 1")
        if not 0 <= prune < 1:
            raise ValueError(f"prune is {prune!r}, but must be at least 0 and below 1")
        most = None if most is None else whole_number("most", most, 1)
        vars(self).update(_prior=prior, chance=float(chance), prune=float(prune), most=most, _steps=History())

    def __repr__(self) -> str:
        return f"<ChangePoints of {self._prior.model.name} after {self.n} observations, at {self.changes.tolist()}>"

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        return {"text/plain": repr(self)}

    def update(self, x: Data, /, **known: Data) -> Self:
        """After more observations, in their order."""
        model = self._prior.model
        x, known = self._prior._by_name(x, known)
        x, values, columns = self._prior._admit(x, self._prior._values(known))
        model.call("statistic", [x], values, size=self._prior.size)  # so that an error names a row of x
        if any(not model.variables[name]["varies"] for name in known):
            raise TypeError("a known variable that is common to all observations is given to the Posterior")
        found, count = self._with(_prior=self._prior._sized(x, values)._with(columns=columns)), model.count_rows(x)
        statistics = statistics_of(model, found._prior.size)
        step = 1 if isinstance(statistics, InTurn) else _BLOCK
        for first in range(0, count, step):
            found = found._after_block(
                statistics, *model.rows_of(x, values, np.arange(first, min(first + step, count)))
            )
        return found

    def _after_block(self, statistics: Together, x: Any, values: dict[str, Any]) -> Self:
        old, count = self._runs, statistics.model.count_rows(x)
        table, logs = _segments(statistics, x, values, count, old)
        times, earlier = self.n + np.arange(count), len(old.starts) if old else 0
        starts = np.concatenate([old.starts, times]) if old else times
        logs += (times - starts[:, None]) * np.log1p(-self.chance)

        last = self._steps.last if old else None
        before, best = np.empty(len(starts)), np.empty(len(starts))
        change, totals, peaks = np.log(self.chance), np.full(count, -np.inf), np.full(count, -np.inf)
        before[earlier], best[earlier] = 0.0, 0.0
        if old and last:
            before[:earlier], best[:earlier] = old.log_before, old.best_before
            before[earlier], best[earlier] = last.log_evidence[-1] + change, self._best + change
            totals = _log_sums(logs[:earlier] + old.log_before[:, None])
            peaks = (logs[:earlier] + old.best_before[:, None]).max(0)
        for step, row in enumerate(range(earlier, len(starts))):  # the only part that must go a value at a time
            if step:
                before[row], best[row] = totals[step - 1] + change, peaks[step - 1] + change
            np.logaddexp(totals, logs[row] + before[row], out=totals)
            np.maximum(peaks, logs[row] + best[row], out=peaks)
        if not np.isfinite(totals).all():
            raise ValueError(f"observation {times[np.isfinite(totals).argmin()]} is impossible under the prior")

        joint = logs + before[:, None]
        shown = np.ravel(x) if np.size(x[0]) == 1 and not isinstance(x, tuple) else np.empty(0)
        best_starts = starts[(logs + best[:, None]).argmax(0)]
        steps = _Steps(totals, starts[joint.argmax(0)], best_starts, np.array(shown, float))
        runs, lost = self._pruned(_Runs(starts, before, best, table, joint[:, -1] - totals[-1]))
        added = self._steps.added(steps)
        return self._with(n=self.n + count, _runs=runs, _steps=added, _best=peaks[-1], discarded=self.discarded + lost)

    def _pruned(self, runs: _Runs) -> tuple[_Runs, float]:
        chances = np.exp(runs.log_chances)
        kept = chances >= min(self.prune, chances.max())
        if self.most is not None:
            kept[np.argsort(-chances)[self.most :]] = False
        starts, before, best, table, logs = runs
        return _Runs(starts[kept], before[kept], best[kept], rows_at(table, kept), logs[kept]), chances[~kept].sum()

    def _all(self, field: str) -> np.ndarray:
        return np.concatenate([np.empty(0, np.intp), *(getattr(steps, field) for steps in self._steps)])

    @property
    def log_evidence(self) -> float:
        return float(self._steps.last.log_evidence[-1]) if self.n else 0.0

    @property
    def run_lengths(self) -> np.ndarray:
        """After each observation, the likeliest number of observations in the segment so far."""
        return np.arange(1, self.n + 1) - self._all("likeliest_start")

    @property
    def changes(self) -> np.ndarray:
        """The positions, from 0, at which a new segment starts in the likeliest segmentation of the whole stream."""
        best, found = self._all("best_start"), [self.n]
        while found[-1]:
            found.append(best[found[-1] - 1])
        return np.array(found[-2:0:-1], np.intp)

    def starts(self) -> Summary:
        """The `chance` that the current segment started at each position that was not pruned."""
        if self._runs is None:
            raise ValueError("there are no observations yet")
        return Summary({"start": self._runs.starts}, {"chance": np.exp(self._runs.log_chances)})

    def current(self) -> Any:
        """The `Posteriors` of the current segment's parameter, with a group for each of `starts`."""
        starts = self.starts()["start"]
        return self._prior.groups(starts)._absorbed(self._runs and self._runs.table, np.arange(len(starts)))

    def summary(self) -> Summary:
        """The segments of the likeliest segmentation."""
        edges = np.unique(np.r_[0, self.changes, self.n])
        return Summary({"segment": np.arange(len(edges) - 1)}, {"start": edges[:-1], "length": np.diff(edges)})

    def plot(self, ax: Any = None, *, times: Data | None = None) -> Any:
        """The stream, or its run lengths if it is not of numbers, with the likeliest changes. `times` label it."""
        values = self._all("values")
        shown = (values, "observation") if len(values) else (self.run_lengths, "likeliest run length")
        return plots().stream(ax, np.arange(self.n) if times is None else np.asarray(times), *shown, self.changes)


def _segments(
    statistics: Together, x: Any, values: dict[str, Any], count: int, old: _Runs | None
) -> tuple[GroupTable, np.ndarray]:
    """For each old or new start: its statistic at the block's end, and its log evidence at each value."""
    firsts, lasts = np.triu_indices(count)
    lengths = lasts - firsts + 1
    segments = np.repeat(np.arange(len(lengths)), lengths)
    rows = np.arange(len(segments)) - (lengths.cumsum() - lengths - firsts)[segments]
    sample, given = statistics.model.rows_of(x, values, rows)
    inner = statistics.table(sample, segments, len(lengths), given)
    logs = np.full((count, count), -np.inf)
    logs[firsts, lasts] = statistics.log_evidence(inner, values)
    table = rows_at(inner, lasts == count - 1)
    if old is None:
        return table, logs
    longer = statistics.merged(rows_at(old.table, np.s_[:, None]), rows_at(inner, np.s_[None, :count]))
    flat = tuple(column.reshape(-1, column.shape[-1]) for column in longer)
    table = tuple(map(np.concatenate, zip(rows_at(longer, np.s_[:, -1]), table, strict=True)))
    return table, np.concatenate([statistics.log_evidence(flat, values).reshape(-1, count), logs])


def _log_sums(logs: np.ndarray) -> np.ndarray:
    """Of each column."""
    top = np.maximum(logs.max(0), -1e308)
    with np.errstate(divide="ignore"):
        return top + np.log(np.exp(logs - top).sum(0))
