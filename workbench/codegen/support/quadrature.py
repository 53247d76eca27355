"""Integrals and sums of a log kernel in one variable, for many parameter values at once.

A kernel is called with the nodes on a new first axis, so integrals nest. A continuous one also gets their
distances to the upper and the lower end.
"""

from collections.abc import Callable

import numpy as np

from workbench.codegen.support.inputs import Array

_NEGLIGIBLE = 40.0  # how far below its peak a log kernel no longer counts


def _chart(t: Array, low: Array, high: Array) -> tuple[Array, ...]:
    """An increasing map from the line onto (low, high): the point, its gaps to high and low, and the log slope."""
    if low is None and high is None:
        return t, np.inf, np.inf, 0 * t
    if low is None or high is None:
        gap = np.exp(-t if low is None else t)
        return (high - gap, gap, np.inf, -t) if low is None else (low + gap, np.inf, gap, t)
    above, below = ((high - low) * np.exp(-np.logaddexp(0, sign * t)) for sign in (1, -1))
    return np.where(t < 0, low + below, high - above), above, below, np.log(above) + np.log(below / (high - low))


def _on_line(kernel: Callable, t: Array, low: Array, high: Array) -> Array:
    *point, slope = _chart(t, low, high)
    values = kernel(*point) + slope
    return np.where(np.isfinite(values), values, -np.inf)


def _nodes(kernel: Callable, low: Array, high: Array, count: int) -> tuple[Array, Array]:
    """Nodes on the line and their log weights: the trapezoid rule after t = peak + scale * sinh(s)."""
    shape = np.shape(_on_line(kernel, np.zeros(1), low, high))

    def spread(steps: Array) -> Array:
        return steps.reshape(-1, *[1] * len(shape))

    def pick(array: Array, index: Array) -> Array:
        return np.take_along_axis(np.broadcast_to(array, (len(array), *shape)), index[None], 0)[0]

    grid = spread(np.sinh(np.linspace(-24, 24, 97)))
    for _ in range(24):  # close in on the peak until its neighbours are nearly as high
        values = _on_line(kernel, grid, low, high)
        best = np.clip(values.argmax(0), 1, len(grid) - 2)
        peak, top, left, right = pick(grid, best), pick(values, best), pick(grid, best - 1), pick(grid, best + 1)
        if not (top - np.minimum(pick(values, best - 1), pick(values, best + 1)) > 0.5).any():
            break
        grid = left + (right - left) * spread(np.linspace(0, 1, 17))
    steps = spread(2.0 ** np.arange(-44, 24)) * (1 + abs(peak))
    reach, scale = [], np.inf
    for sign in (-1, 1):
        drop = top - _on_line(kernel, peak + sign * steps, low, high)
        scale = np.minimum(scale, pick(steps, (drop > 0.5).argmax(0)))
        last = len(steps) - (drop[::-1] < _NEGLIGIBLE).argmax(0)
        reach.append(pick(steps, np.minimum(last, len(steps) - 1)))
    start, stop = -np.arcsinh(reach[0] / scale), np.arcsinh(reach[1] / scale)
    s = start + (stop - start) * spread(np.linspace(0, 1, count))
    t = peak + scale * np.sinh(s)
    return t, _on_line(kernel, t, low, high) + np.log(scale * np.cosh(s) * (stop - start) / (count - 1))


def _log_sum(logs: Array) -> Array:
    top = np.nan_to_num(logs.max(0), neginf=0)
    return top + np.log(np.exp(logs - top).sum(0))


def _log_integral(kernel: Callable, low: Array, high: Array, inner: bool = False) -> Array:
    """The log of the integral of exp(kernel). An `inner` integral leaves the test of convergence to the outer one."""
    for count in (257, 1025, 4097):
        weights = _nodes(kernel, low, high, count)[1]
        total = _log_sum(weights)
        if inner:
            return total
        error = abs(_log_sum(weights[::2]) + np.log(2) - total)
        finite = np.isfinite(weights)
        ends = [np.take_along_axis(weights[::way], finite[::way].argmax(0)[None], 0)[0] for way in (1, -1)]
        resolved = abs(total) < 1e15  # beyond this, a peak may be no more than where the kernel overflows
        if (resolved & (error < 1e-7 + 1e-13 * abs(total)) & (np.maximum(*ends) < total - 16)).all():
            return total
    raise ValueError("a normalising constant could not be computed: its integral diverges, or is too irregular")


def _lattice(kernel: Callable, low: Array, high: Array, among: Array = None) -> tuple[Array, Array]:
    """The values of a discrete variable that carry its mass, and their log weights."""
    anchor = next((end for end in (low, high) if end is not None), 0.0)
    shape = np.broadcast_shapes(np.shape(kernel(anchor + np.zeros(1))), np.shape(low), np.shape(high))
    bounded = low is not None and high is not None
    count = int(np.max(high - low, initial=0)) + 1 if bounded else 64
    while count * np.prod(shape) <= 1 << 27:
        steps = np.arange(count, dtype=float).reshape(-1, *[1] * len(shape))
        points = anchor + (steps if low is not None else steps - (count // 2 if high is None else count - 1))
        if among is not None:
            points = np.reshape(among, (-1, *[1] * len(shape)))
        weights = np.broadcast_to(kernel(points), (len(points), *shape))
        weights = np.where(np.isnan(weights) | (points > high if bounded else False), -np.inf, weights)
        loose = [weights[way] for way, end in ((0, low), (-1, high)) if end is None]
        if all((end < weights.max(0) - _NEGLIGIBLE).all() for end in loose):
            return np.broadcast_to(points, weights.shape), weights
        count *= 4
    raise ValueError("a discrete law has too many values to enumerate")


def _log_series(kernel: Callable, low: Array, high: Array, among: Array = None) -> Array:
    return _log_sum(_lattice(kernel, low, high, among)[1])
