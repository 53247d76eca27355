"""Sums over coordinates, and gamma functions in log space."""

import math

import numpy as np
import scipy

from workbench.codegen.support.inputs import Array, _float


def _fill(values: Array, length: int) -> Array:
    return np.broadcast_to(values, (*np.shape(values)[:-1], max(length, 0)))


def _sum(values: Array) -> Array:
    if values.size == values.shape[-1]:  # einsum is slower to start, and faster on many short rows
        return np.add.reduce(values, -1, keepdims=values.ndim > 1)
    return np.einsum("...j->...", values)[..., None]


def _dot(left: Array, right: Array) -> Array:
    return np.einsum("...j,...j->...", left, right)[..., None]


def _after(initial: Array, values: Array) -> Array:
    """The values, with `initial` as one more coordinate before them."""
    rows = np.broadcast_shapes(np.shape(initial)[:-1], values.shape[:-1])
    parts = np.broadcast_to(initial, (*rows, 1)), np.broadcast_to(values, (*rows, values.shape[-1]))
    return np.concatenate(parts, -1)


def _gather(values: Array, positions: Array, start: int, otherwise: Array = 1.0) -> Array:
    """The coordinates at some positions, and `otherwise` where there is none. By default a condition discards that."""
    index = np.atleast_1d(positions - start).astype(np.intp)
    exists = (index >= 0) & (index < values.shape[-1])
    if exists.all():
        return values[..., index]
    return np.where(exists, values.take(index, -1, mode="clip") if values.shape[-1] else 0.0, otherwise)


def _at_label(values: Array, labels: Array) -> Array:
    return values[labels] if values.ndim == 1 else np.take_along_axis(values, labels, -1)


def _times(factor: Array, logarithm: Array) -> Array:
    """A product in which 0 * log(0) is 0."""
    return np.where(factor == 0, 0.0, factor * logarithm)


def _log_expm1(exponent: Array) -> Array:
    """log |exp(exponent) - 1|."""
    gap = -abs(exponent)
    return np.maximum(exponent, 0) + np.where(gap < -1, np.log1p(-np.exp(gap)), np.log(-np.expm1(gap)))


def _log_rising(start: Array, steps: Array) -> Array:
    """log Gamma(start + steps) - log Gamma(start), without cancellation when `start` is large."""
    end = start + steps
    plain = scipy.special.gammaln(end) - scipy.special.gammaln(start)
    if (start < 1e4) if isinstance(start, float) else not np.count_nonzero(start >= 1e4):
        return plain
    stirling = (start - 0.5) * np.log1p(steps / start) + steps * (np.log(end) - 1) - steps / (12 * start * end)
    return np.where(np.minimum(start, end) >= 1e4, stirling, plain)


def _log_falling(top: Array, steps: Array) -> Array:
    """log |top (top - 1) ... (top - steps + 1)|, at negative whole numbers too."""
    pole = (top < 0) & (top == np.floor(top))
    return _log_rising(np.where(pole, -top, top - steps + 1), _float(steps))


def _falling(top: Array, steps: Array) -> Array:
    return scipy.special.poch(top - steps + 1, steps)


def _binomial(top: Array, bottom: Array) -> Array:
    mirrored = np.where(bottom < 0, 0.0, np.cos(np.pi * bottom) * scipy.special.binom(bottom - top - 1, bottom))
    return np.where((top < 0) & (top == np.floor(top)), mirrored, scipy.special.binom(top, bottom))


def _log_multigamma(argument: Array, size: int) -> Array:
    return size * (size - 1) / 4 * math.log(math.pi) + _sum(scipy.special.gammaln(argument - np.arange(size) / 2))


def _log_multirising(start: Array, steps: Array, size: int) -> Array:
    """log Gamma_size(start + steps) - log Gamma_size(start)."""
    return _sum(_log_rising(start - np.arange(0, size / 2, 0.5), steps))
