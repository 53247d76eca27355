"""Integrals and sums of a log kernel in one variable, for many parameter values at once.

A kernel is called with the nodes on a new first axis, so integrals nest. A continuous one also gets their
distances to the upper and the lower end.
"""

from collections.abc import Callable

import numpy as np

from workbench.codegen.support.inputs import Array
from workbench.codegen.support.log_space import _log_sum

_NEGLIGIBLE = 40.0  # how far below its peak a log kernel no longer counts
_FAR = 30.0  # on the line: from here on, a kernel's terms may be so large that their sum is rounding
_FARTHEST = 600.0  # the log of the largest gap to an end, and minus that of the least
_AT_ONCE = 4096  # values of a kernel


def _chart(t: Array, low: Array, high: Array) -> tuple[Array, ...]:
    """An increasing map from the line onto (low, high): the point, its gaps to high and low, and the log slope."""
    if low is None and high is None:
        return t, np.inf, np.inf, 0 * t
    t = np.clip(t, -_FARTHEST, _FARTHEST)
    if low is None or high is None:
        gap = np.exp(-t if low is None else t)
        return (high - gap, gap, np.inf, -t) if low is None else (low + gap, np.inf, gap, t)
    above, below = ((high - low) * np.exp(-np.logaddexp(0, sign * t)) for sign in (1, -1))
    return np.where(t < 0, low + below, high - above), above, below, np.log(above) + np.log(below / (high - low))


def _on_line(kernel: Callable, t: Array, low: Array, high: Array) -> Array:
    """The log integrand. Where a gap to an end would leave the floats, it goes on as the power that it falls by."""

    def at(t: Array) -> Array:
        *point, slope = _chart(t, low, high)
        return kernel(*point) + slope

    near = t if low is None and high is None else np.clip(t, -_FARTHEST, _FARTHEST)
    values = at(near)
    if (near != t).any():
        slope = (values - at(near * 0.99)) / (0.01 * _FARTHEST)
        values = np.where(near == t, values, np.where(slope < 0, values + slope * abs(t - near), -np.inf))
    return np.where(np.isfinite(values), values, -np.inf)


def _at_nodes(kernel: Callable, t: Array, low: Array, high: Array) -> Array:
    """The same for a few nodes at a time: an integral inside the kernel takes hundreds of its own for each."""
    step = max(_AT_ONCE // max(t[0].size, 1), 1)
    return np.concatenate([_on_line(kernel, t[first : first + step], low, high) for first in range(0, len(t), step)])


def _outwards(kernel: Callable, t: Array, low: Array, high: Array) -> Array:
    """The log integrand at nodes that lead outwards. Far out, what follows a very deep fall is rounding, and is 0."""
    values = _at_nodes(kernel, t, low, high)
    fallen = np.isfinite(values) & (values < np.maximum.accumulate(values) - 1e6)
    return np.where(np.logical_or.accumulate(fallen) & (abs(t) > _FAR), -np.inf, values)


def _spread(steps: Array, shape: tuple[int, ...]) -> Array:
    return steps.reshape(-1, *[1] * len(shape))


def _pick(array: Array, index: Array) -> Array:
    return np.take_along_axis(np.broadcast_to(array, (len(array), *index.shape)), index[None], 0)[0]


def _peak(kernel: Callable, low: Array, high: Array) -> tuple[Array, Array]:
    """Where the log integrand is greatest, and its value there; found when its neighbours are nearly as high."""
    shape = np.shape(_on_line(kernel, np.zeros(1), low, high))
    half = _spread(np.sinh(np.linspace(0, 24, 49)), shape) + np.zeros(shape)
    below, above = (_outwards(kernel, side, low, high) for side in (-half, half))
    grid, values = np.concatenate([-half[:0:-1], half]), np.concatenate([below[:0:-1], above])
    for _ in range(24):
        best = np.clip(values.argmax(0), 1, len(grid) - 2)
        peak, top, left, right = _pick(grid, best), _pick(values, best), _pick(grid, best - 1), _pick(grid, best + 1)
        if not (top - np.minimum(_pick(values, best - 1), _pick(values, best + 1)) > 0.5).any():
            break
        grid = left + (right - left) * _spread(np.linspace(0, 1, 17), shape)
        values = _at_nodes(kernel, grid, low, high)
    return peak, top


def _nodes(kernel: Callable, low: Array, high: Array, count: int) -> tuple[Array, Array]:
    """Nodes on the line and their log weights: the trapezoid rule after t = peak + scale * sinh(s)."""
    peak, top = _peak(kernel, low, high)
    steps = _spread(2.0 ** np.arange(-44, 24), peak.shape) * (1 + abs(peak))
    reach, scale = [], np.inf
    for sign in (-1, 1):
        drop = top - _outwards(kernel, peak + sign * steps, low, high)
        scale = np.minimum(scale, _pick(steps, (drop > 0.5).argmax(0)))
        last = len(steps) - (drop[::-1] < _NEGLIGIBLE).argmax(0)
        reach.append(_pick(steps, np.minimum(last, len(steps) - 1)))
    start, stop = -np.arcsinh(reach[0] / scale), np.arcsinh(reach[1] / scale)
    s = start + (stop - start) * _spread(np.linspace(0, 1, count), peak.shape)
    t = peak + scale * np.sinh(s)
    return t, _at_nodes(kernel, t, low, high) + np.log(scale * np.cosh(s) * (stop - start) / (count - 1))


def _beyond(kernel: Callable, t: Array, weights: Array, low: Array, high: Array) -> Array:
    """About the log of what is left out before the first node that counts. Far out, an edge may be the floats' own."""
    first = np.isfinite(weights).argmax(0)
    edge = _pick(t, first)
    return np.where(abs(edge) > _FAR, _on_line(kernel, edge, low, high), _pick(weights, first))


def _log_integral(kernel: Callable, low: Array, high: Array, inner: bool = False) -> Array:
    """The log of the integral of exp(kernel). An `inner` integral leaves the test of convergence to the outer one."""
    for count in (257, 1025, 4097):
        t, weights = _nodes(kernel, low, high, count)
        total = _log_sum(weights)
        if inner:
            return total
        error = abs(_log_sum(weights[::2]) + np.log(2) - total)
        ends = [_beyond(kernel, t[::way], weights[::way], low, high) for way in (1, -1)]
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
    while count * np.prod(shape) <= 1 << 24:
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
