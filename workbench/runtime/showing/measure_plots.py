"""The plot of a random measure on a partition."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from workbench.runtime.partitioning import Intervals, Partition, tally
from workbench.runtime.summaries import Summaries, plots, tail_levels

_DRAWS = 2000


class Seen(NamedTuple):
    """Distinct points with their amounts, the number of observations, and each pattern's window, if it has one."""

    points: np.ndarray
    amounts: np.ndarray
    n: float
    windows: Sequence[np.ndarray | None]


def draw_measure(
    ax: Any, law: Summaries, partition: Partition, of_draws: bool, seen: Seen | None, level: float, label: str
) -> Any:
    """The bands are from seeded draws."""
    name, drawn = next(reversed(law.sample(_DRAWS, 0)._asdict().items()))
    mean, tails, caption = getattr(law.mean(), name), tail_levels(level), f"mean and {100 * level:g}%"
    totals = tally(partition, seen.points, seen.amounts)[:-1] if seen else np.zeros(partition.size)
    if np.shape(mean) != (partition.size,):
        return law.plot(ax, level=level, label=label)
    if not isinstance(partition, Intervals):
        low, high = np.quantile(drawn, tails, axis=0)[:, None]
        title, shares = f"{name}: {caption} interval", totals / seen.n if seen else None
        return plots().intervals(ax, title, partition.names(), [label], low, mean[None], high, data=shares)
    edges, clock, label = partition.edges, partition.clock, label or f"posterior {caption} band"
    shown, across = (clock.dates, "date") if clock else (np.asarray, "value" if of_draws else "place")
    if of_draws:
        low, high = np.quantile(drawn.cumsum(1), tails, axis=0)
        inner = np.isfinite(edges[1:])
        ax = plots().band(ax, shown(edges[1:][inner]), low[inner], mean.cumsum()[inner], high[inner], label)
        if seen:
            plots().staircase(
                ax, shown(np.r_[seen.points[0], seen.points]), np.r_[0, seen.amounts.cumsum()] / seen.n, "data"
            )
        return plots().finished(ax, across, "distribution function")
    bounded = np.flatnonzero(np.isfinite(np.diff(edges)))
    starts, stops, repeated = edges[bounded], edges[bounded + 1], np.r_[bounded, bounded[-1:]]
    low, middle, high = np.insert(np.quantile(drawn, tails, axis=0), 1, mean, 0)[:, repeated] / np.diff(edges)[repeated]
    ax = plots().band(ax, shown(np.r_[starts, stops[-1:]]), low, middle, high, label, steps=True)
    if seen:
        windows = [(-np.inf, np.inf) if window is None else window for window in seen.windows]
        watched = sum(np.clip(stops, *window) - np.clip(starts, *window) for window in windows) + 0 * starts
        middles, was_seen = (starts + stops) / 2, watched > 0
        plots().dots(ax, shown(middles[was_seen]), totals[bounded][was_seen] / watched[was_seen])
    return plots().finished(ax, across, "intensity per unit")
