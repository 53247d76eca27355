"""Every interval as the whole line, so that one quadrature serves all, and power tails become straight in logs."""

import math
from collections.abc import Callable

import numpy as np

from workbench.codegen.support.inputs import Array
from workbench.codegen.support.log_space import _log_expm1

_FAR = 30.0  # from here on, a kernel's terms may be so large that their sum is rounding
_FARTHEST = 600.0  # beyond this, the point or its gap to an end is about to leave the floats
_AT_ONCE = 8192  # values of a kernel


def _log_cosh(t: Array) -> Array:
    return np.logaddexp(t, -t) - math.log(2)


def _place_of_zero(low: Array, high: Array) -> tuple[Array, Array]:
    """Whether 0 lies well inside an interval that has an end; and if so where `_from_ends` has it, else 0."""
    below, above = 1.0 if low is None else -low, 1.0 if high is None else high
    inside = (
        (np.minimum(below, above) > 1e-20) & (np.maximum(below, above) < 1e40) & (low is not None or high is not None)
    )
    return inside, np.log(np.where(inside, below, 1) / np.where(inside, above, 1))


def _chart(t: Array, low: Array, high: Array) -> tuple[Array, ...]:
    """An increasing map from the line onto (low, high): the point, its gaps to high and low, and the log slope.

    An end that is None is infinite. If 0 lies inside, it is the point at t = 0, so that distant ends cost no digits.
    """
    inside, place = _place_of_zero(low, high)
    if not inside.any():
        return _from_ends(t, low, high)
    point, above, below, slope = _from_ends(t + place, low, high)
    if low is None or high is None:
        from_zero = -high * np.expm1(-t) if low is None else -low * np.expm1(t)
    else:
        share = np.where(t < 0, -low * above, high * below) / (high - low)
        from_zero = -np.sign(t) * np.expm1(-abs(t)) * share
    return np.where(inside & (abs(from_zero) < np.minimum(above, below)), from_zero, point), above, below, slope


def _from_ends(t: Array, low: Array, high: Array) -> tuple[Array, ...]:
    """The same, with each point measured from the nearer end."""
    if low is None and high is None:
        return np.sinh(t), np.inf, np.inf, _log_cosh(t)
    if low is None or high is None:
        gap = np.exp(-t if low is None else t)
        return (high - gap, gap, np.inf, -t) if low is None else (low + gap, np.inf, gap, t)
    width, odds, left = high - low, np.exp(-abs(t)), t < 0
    far = width / (1 + odds)
    near = far * odds
    slope = np.log(width) - abs(t) - 2 * np.log1p(odds)
    return np.where(left, low + near, high - near), np.where(left, far, near), np.where(left, near, far), slope


def _log_distance(t: Array, offset: Array, low: Array, high: Array) -> Array:
    """The log of the distance between the points at t and t + offset, without subtracting one from the other."""
    t = t + _place_of_zero(low, high)[1]
    if low is None and high is None:
        return _log_cosh(t + offset / 2) + _log_expm1(offset) - offset / 2
    if low is None or high is None:
        return _log_expm1(-offset) - t if low is None else _log_expm1(offset) + t
    shares = np.logaddexp(0, -t - np.maximum(offset, 0)) + np.logaddexp(0, t + np.minimum(offset, 0))
    return np.log(high - low) - shares + _log_expm1(-abs(offset))


def _spread(steps: Array, shape: tuple[int, ...]) -> Array:
    """The steps on a first axis, before axes of the given shape."""
    return np.broadcast_to(steps.reshape(-1, *[1] * len(shape)), (len(steps), *shape))


def _pick(array: Array, index: Array) -> Array:
    """For each entry of `index`, the array's entry at that position on its first axis."""
    return np.take_along_axis(array, index[None], 0)[0]


class _OnLine:
    """A log function of a point on the line, for a batch of parameters. It is NaN where it is not known.

    Beyond the reach of the floats it goes on as a straight line, if it has become one by then.
    """

    def __init__(self, function: Callable[[Array], Array], shape: tuple[int, ...] = ()) -> None:
        self.function = function
        self.shape = np.broadcast_shapes(np.shape(function(np.zeros(1))), shape)
        probes = np.outer([0.5, 0.75, 1], [-_FARTHEST, _FARTHEST]).ravel()
        first, second, third = self._evaluated(_spread(probes, self.shape)).reshape(3, 2, *self.shape)
        straight = abs(first - 2 * second + third) < 1e-11 + 1e-13 * abs(third)
        slopes = (third - first) / (_FARTHEST / 2)
        self.slopes = np.where(straight, np.where(abs(slopes) < 2e-9, 0, slopes), np.nan)  # the least is rounding

    def _evaluated(self, t: Array) -> Array:
        """A few nodes at a time, since an integral inside the function takes hundreds of its own for each."""
        values, step = np.empty((len(t), *self.shape)), max(_AT_ONCE // max(math.prod(self.shape), 1), 1)
        for first in range(0, len(t), step):
            values[first : first + step] = self.function(t[first : first + step])
        return values

    def __call__(self, t: Array) -> Array:
        distance = abs(t)
        if (distance > _FARTHEST).any():
            values = self._evaluated(np.clip(t, -_FARTHEST, _FARTHEST))
            values += np.where(distance > _FARTHEST, np.where(t < 0, *self.slopes) * (distance - _FARTHEST), 0)
        else:
            values = self._evaluated(t)
        if np.isfinite(values).all():
            return values
        if (is_hole := np.isnan(values) & (t == 0)).any():  # a formula that is 0/0 in the middle has a limit there
            values = np.where(is_hole, self._evaluated(np.where(t == 0, 1e-100, t)), values)
        return np.where((values == np.inf) | (values == -np.inf) & (distance > _FAR), np.nan, values)

    def outwards(self, t: Array) -> Array:
        """At nodes that lead outwards, with -inf for what is unknown. Far out, what follows a deep fall is rounding."""
        values = np.fmax(self(t), -np.inf)
        fallen = np.isfinite(values) & (values < np.maximum.accumulate(values) - 1e6)
        return np.where(np.logical_or.accumulate(fallen) & (abs(t) > _FAR), -np.inf, values)
