"""Sums and look-ups along the last axis, which runs over the coordinates."""

import numpy as np

from workbench.codegen.support.inputs import Array


def _fill(values: Array, length: int) -> Array:
    return np.broadcast_to(values, (*np.shape(values)[:-1], max(length, 0)))


def _sum(values: Array) -> Array:
    if values.ndim == 1:
        return np.add.reduce(values)
    if values.size == values.shape[-1]:  # einsum is slower to start, and faster on many short rows
        return np.add.reduce(values, -1, keepdims=True)
    return np.einsum("...j->...", values)[..., None]


def _others(weights: Array) -> Array:
    """For each entry of a vector, the sum of the others. Subtracting it from the total would cancel."""
    others = np.zeros(np.shape(weights))
    others[..., 1:] = np.cumsum(weights[..., :-1], -1)
    others[..., :-1] += np.cumsum(weights[..., :0:-1], -1)[..., ::-1]
    return others


def _dot(left: Array, right: Array) -> Array:
    if left is right and np.shape(left)[:-1] == (1,):  # one row, for which einsum is slow to start
        return left @ left.T
    return np.asarray(np.einsum("...j,...j->...", left, right))[..., None]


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
