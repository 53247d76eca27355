"""Sums of a log kernel over whole numbers, for many parameter values at once."""

import functools
import math
from collections.abc import Callable

import numpy as np

from workbench.codegen.support.inputs import Array
from workbench.codegen.support.line_charts import _pick, _spread
from workbench.codegen.support.log_space import _log_sum

_MOST_VALUES = 1 << 24
_NEAR_THE_END = 1 << 14  # values are tried from an end, or from 0, before the table moves to the peak


def _lattice(
    kernel: Callable[[Array], Array], low: Array, high: Array, among: Array = None, power: int = 0, depth: float = 25.0
) -> tuple[Array, Array]:
    """The values of a discrete variable that carry its mass, and their log weights. `among` lists them, if given.

    Towards an infinite end, what is left out of the moment of that `power` is below exp(-depth) of the largest weight.
    """
    anchor = next((end for end in (low, high) if end is not None), 0.0)
    shape = np.broadcast_shapes(np.shape(kernel(anchor + np.zeros(1))), np.shape(low), np.shape(high))

    def weighed(points: Array, function: Callable[[Array], Array] = kernel) -> Array:
        inside = (
            points
            if among is not None
            else np.clip(points, -np.inf if low is None else low, np.inf if high is None else high)
        )
        return np.where(inside == points, np.fmax(function(inside), -np.inf), -np.inf)

    if among is not None:
        points = _spread(np.array(among, float).ravel(), shape)
        return points, weighed(points)
    bounded = low is not None and high is not None
    count = int(np.max(high - low, initial=0)) + 1 if bounded else 64
    if bounded and count * math.prod(shape) <= _MOST_VALUES:
        points = anchor + _spread(np.arange(count, dtype=float), shape)
        return points, weighed(points)
    hints = () if bounded else getattr(kernel, "hints", ())
    peaks = [_lattice_peak(functools.partial(weighed, function=hint), anchor, shape) for hint in hints]
    landmarks = [peak + step for peak in peaks for step in (-1, 0, 1)]
    centre, first_share = anchor, 0 if low is not None else 0.5 if high is None else 1
    while not bounded and count * math.prod(shape) <= _MOST_VALUES:
        first = int(first_share * (count - 1) + 0.5)
        points = centre + _spread(np.arange(count, dtype=float) - first, shape)
        weights = weighed(points)
        steps = _spread(np.rint(np.geomspace(max(count - 1 - first, first - 1), 1e12, 256)), shape)
        others = [centre - steps, centre + steps, anchor + np.zeros((1, *shape)), *(peak[None] for peak in landmarks)]
        beyond = np.concatenate(others)
        masses = weighed(beyond) + (power + 1) * np.log(np.maximum(abs(beyond - centre), 1))
        is_listed = (abs(beyond - centre) < steps[0]) & (points[0] <= beyond) & (beyond <= points[-1])
        if (is_listed | (masses < weights.max(0) - depth)).all():
            return points, weights
        if count == _NEAR_THE_END and (abs((peak := _lattice_peak(weighed, anchor, shape)) - anchor) > count).any():
            _require_smooth(weighed(peak + _spread(np.arange(-16.0, 17.0), shape)))
            centre, first_share = peak, 0.5
        count *= 4
    raise ValueError("a sum over a discrete law diverges, or has too many values to enumerate")


def _lattice_peak(weighed: Callable[[Array], Array], anchor: Array, shape: tuple[int, ...]) -> Array:
    """The whole number of the greatest weight, on finer and finer grids."""
    steps = np.unique(np.rint(np.geomspace(1, 1e15, 256)))
    grid = anchor + _spread(np.concatenate([-steps[::-1], [0], steps]), shape)
    for _ in range(18):
        best = weighed(grid).argmax(0)
        peak = _pick(grid, best)
        reach = np.maximum(
            peak - _pick(grid, np.maximum(best - 1, 0)), _pick(grid, np.minimum(best + 1, len(grid) - 1)) - peak
        )
        grid = peak + np.ceil(reach / 8) * _spread(np.arange(-8.0, 9.0), shape)
    return peak


def _require_smooth(logs: Array) -> None:
    """Far from 0 a kernel's terms may be large. The fourth differences of its values then show their rounding."""
    differences = np.nan_to_num(abs(np.diff(logs, 4, axis=0)), posinf=0)
    falls = np.nan_to_num(logs.max(0) - logs.min(0))
    if (np.median(differences, 0) > 1e-6 + 1e-12 * falls).any():
        raise ValueError("a sum over a discrete law could not be computed: rounding hides the shape of its terms")


def _log_series(kernel: Callable[[Array], Array], low: Array, high: Array, among: Array = None) -> Array:
    return _log_sum(_lattice(kernel, low, high, among, depth=20.0)[1])
