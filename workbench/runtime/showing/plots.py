"""Drawing on matplotlib axes. Each function takes the axes or None, and returns them. Users' labels stay text."""

from collections.abc import Sequence
from typing import Any

import matplotlib.dates
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

MOST_SERIES = 10  # that colours can tell apart
_MOST_NAMES = 80  # that are written beside their intervals
_DATA = "0.35"


def _axes(ax: Axes | None, height: float = 3.6) -> Axes:
    if ax is None:
        _, ax = plt.subplots(figsize=(6.4, height), layout="constrained")
        ax.spines[["top", "right"]].set_visible(False)
    return ax


def _plain(text: str) -> str:
    """Text that matplotlib neither typesets nor leaves out of a legend."""
    return (" " + text if text.startswith("_") else text).replace("$", r"\$")


def finished(ax: Axes, across: str, up: str, legend_above: bool = False) -> Axes:
    """With its axes named, and a legend if anything is labelled."""
    ax.set(xlabel=_plain(across), ylabel=_plain(up))
    if ax.get_legend_handles_labels()[0]:
        place: dict[str, Any] = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "ncols": 5} if legend_above else {}
        ax.legend(fontsize="small", framealpha=0.7, edgecolor="none", **place)
    if isinstance(locator := ax.xaxis.get_major_locator(), matplotlib.dates.AutoDateLocator):
        ax.xaxis.set_major_formatter(matplotlib.dates.ConciseDateFormatter(locator))
    return ax


def densities(ax: Axes | None, name: str, series: Sequence[str], laws: Sequence[Any], span: Any, interval: Any) -> Axes:
    """The density of each series between the ends of its `span`, shaded over its `interval`."""
    start, stop = span
    ax, grids = _axes(ax), np.linspace(start, stop, 400, axis=1)
    rows = [grids] if len(laws) == 1 else grids
    heights = np.vstack([law.pdf(row) for law, row in zip(laws, rows, strict=True)])
    for label, grid, height, low, high in zip(series, grids, heights, *map(np.ravel, interval), strict=True):
        (line,) = ax.plot(grid, height, label=_plain(label) or None)
        ax.fill_between(grid, height, where=(low <= grid) & (grid <= high), color=line.get_color(), alpha=0.2, lw=0)
    ax.set_ylim(0, ax.dataLim.y1 * 1.05)
    return finished(ax, name, "posterior density")


def intervals(
    ax: Axes | None,
    title: str,
    names: Sequence[str],
    series: Sequence[str],
    low: np.ndarray,
    middle: np.ndarray,
    high: np.ndarray,
    axis: str = "coordinate",
    data: np.ndarray | None = None,
) -> Axes:
    """An interval for each name in each series, which have a row each. Too many names are numbered instead."""
    if len(names) > _MOST_NAMES:
        order = np.argsort(middle[0]) if axis == "group" else np.arange(len(names))
        for label, *rows in zip(series, low, middle, high, strict=True):
            lower, centre, upper = (row[order] for row in rows)
            ax = band(ax, np.arange(len(names)), lower, centre, upper, label * (len(series) <= MOST_SERIES))
        ax = ax if data is None else dots(ax, np.arange(len(names)), data[order])
        return finished(_axes(ax), "groups, in the order of their medians" if axis == "group" else axis, title)
    ax = _axes(ax, min(max(1.2 + len(names) * (0.12 + 0.06 * len(series)), 2.2), 16))
    places = np.arange(len(names))
    for number, label in enumerate(series):
        shifted = places + 0.7 * ((number + 0.5) / len(series) - 0.5)
        (line,) = ax.plot(
            middle[number], shifted, "o", ms=4, label=_plain(label) * (len(series) <= MOST_SERIES) or None
        )
        ax.hlines(shifted, low[number], high[number], color=line.get_color())
    if data is not None:
        ax.plot(data, places, "x", color=_DATA, ms=4, label="data")
    if low.min(initial=0) < 0 < high.max(initial=0):
        ax.axvline(0, color="0.8", lw=1, zorder=0)
    ax.set_yticks(places, list(map(_plain, names)), size="small")
    ax.set_ylim(len(names) - 0.4, -0.6)
    return finished(ax, title, axis * (axis != "coordinate"), legend_above=True)


def band(ax: Axes | None, x: np.ndarray, low: Any, middle: Any, high: Any, label: str, steps: bool = False) -> Axes:
    """A curve in its band. With `steps`, each value holds until the next x."""
    ax = _axes(ax)
    (line,) = ax.plot(x, middle, label=_plain(label) or None, drawstyle="steps-post" if steps else "default", zorder=3)
    ax.fill_between(x, low, high, color=line.get_color(), alpha=0.2, lw=0, step="post" if steps else None)
    return ax


def dots(ax: Axes | None, x: np.ndarray, y: np.ndarray) -> Axes:
    ax = _axes(ax)
    ax.plot(x, y, ".", color=_DATA, ms=4 if len(x) < 300 else 2, label="data", zorder=2, rasterized=len(x) > 5000)
    return ax


def staircase(ax: Axes, x: np.ndarray, y: np.ndarray, label: str, own_colour: bool = False) -> Axes:
    """An empirical curve. With `own_colour`, it takes that of the curve drawn before it."""
    colour = ax.lines[-1].get_color() if own_colour else _DATA
    ax.step(x, y, ":" if own_colour else "-", where="post", color=colour, lw=1, label=label or None)
    return ax


def histogram(ax: Axes | None, values: np.ndarray, weights: np.ndarray | None = None, whole: bool = False) -> Axes:
    """With `whole`, there is a bar for each whole number."""
    ax = _axes(ax)
    bins: Any = (
        np.arange(values.min() - 0.5, values.max() + 1) if whole else int(np.clip(2 * len(values) ** 0.5, 5, 80))
    )
    ax.hist(values, bins, weights=weights, density=True, color="0.85", label="data", zorder=0)
    return ax


def curve(ax: Axes, x: np.ndarray, y: np.ndarray, label: str, whole: bool = False) -> Axes:
    ax.plot(x, y, "o" if whole else "-", ms=4, label=_plain(label))
    return ax


def stream(ax: Axes | None, times: np.ndarray, values: np.ndarray, name: str, changes: np.ndarray) -> Axes:
    if len(times) != len(values):
        raise ValueError(f"there are {len(times)} times for {len(values)} observations")
    ax = dots(ax, times, values)
    for number, change in enumerate(changes):
        ax.axvline(times[change], color="C3", lw=1, label=None if number else "a new segment starts")
    return finished(ax, "time", name)
