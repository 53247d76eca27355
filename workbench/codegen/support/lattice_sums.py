"""Sums of a log kernel over whole numbers, for many parameter values at once."""

import math
from collections.abc import Callable

import numpy as np

from workbench.codegen.support.inputs import Array
from workbench.codegen.support.line_charts import _spread
from workbench.codegen.support.log_space import _log_sum

_MOST_VALUES = 1 << 24


def _lattice(
    kernel: Callable[[Array], Array], low: Array, high: Array, among: Array = None, power: int = 0, depth: float = 25.0
) -> tuple[Array, Array]:
    """The values of a discrete variable that carry its mass, and their log weights. `among` lists them, if given.

    Towards an infinite end, what is left out of the moment of that `power` is below exp(-depth) of the largest weight.
    """
    anchor = next((end for end in (low, high) if end is not None), 0.0)
    shape = np.broadcast_shapes(np.shape(kernel(anchor + np.zeros(1))), np.shape(low), np.shape(high))

    def weighed(points: Array) -> Array:
        return np.fmax(np.broadcast_to(kernel(points), (len(points), *shape)), -np.inf)

    if among is not None:
        points = _spread(np.array(among, float).ravel(), shape)
        return points, weighed(points)
    bounded = low is not None and high is not None
    count = int(np.max(high - low, initial=0)) + 1 if bounded else 64
    while count * math.prod(shape) <= _MOST_VALUES:
        first = 0 if low is not None else count // 2 if high is None else count - 1
        points = anchor + _spread(np.arange(count, dtype=float) - first, shape)
        if bounded:
            return points, np.where(points > high, -np.inf, weighed(points))
        weights = weighed(points)
        beyond = _spread(np.rint(np.geomspace(max(count - 1 - first, first - 1), 1e12, 256)), shape)
        tails = [weighed(anchor + way * beyond) for way, end in ((-1, low), (1, high)) if end is None]
        if (np.max(tails, 0) + (power + 1) * np.log(beyond) < weights.max(0) - depth).all():
            return points, weights
        count *= 4
    raise ValueError("a sum over a discrete law diverges, or has too many values to enumerate")


def _log_series(kernel: Callable[[Array], Array], low: Array, high: Array, among: Array = None) -> Array:
    return _log_sum(_lattice(kernel, low, high, among, depth=20.0)[1])
