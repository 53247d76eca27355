"""Paths in a binary tree: as the cell in which each ends, and as the turn (1 left, 2 right) taken at each node."""

import numpy as np

from workbench.codegen.support.inputs import Array, _float
from workbench.codegen.support.reductions import _Rows


def _leaves(cells: Array, size: int) -> Array:
    """The node of each cell. Cells count from the left, so the deepest come first; node i has children 2i, 2i + 1."""
    nodes = cells + (1 << ((2 * size + 1).bit_length() - 1))
    return np.where(nodes > 2 * size + 1, nodes - (size + 1), nodes)


def _cells(nodes: Array, size: int) -> Array:
    """The cell that each node lies in."""
    while (deep := nodes > 2 * size + 1).any():
        nodes = np.where(deep, nodes // 2, nodes)
    return (nodes - (1 << ((2 * size + 1).bit_length() - 1))) % (size + 1)


def _paths(cells: Array, size: int) -> Array:
    nodes, turns = _leaves(cells[:, 0], size), np.zeros((len(cells), size + 1))
    for _ in range(size.bit_length()):
        turns[np.arange(len(cells)), nodes // 2] = nodes % 2 + 1
        nodes //= 2
    return turns[:, 1:]


def _path_sums(size: int, left: Array, right: Array) -> Array:
    """For each cell, the sum along its path of `left` at the nodes where it turns left, and `right` at the others."""
    sums = np.zeros((*np.broadcast_shapes(np.shape(left), np.shape(right))[:-1], 2 * size + 2))
    sums[..., 2::2], sums[..., 3::2] = left, right
    for level in range(1, size.bit_length()):
        start, stop = 1 << level, min(2 << level, size + 1)
        sums[..., 2 * start : 2 * stop] += np.repeat(sums[..., start:stop], 2, -1)
    return sums[..., _leaves(np.arange(size + 1), size)]


def _from_paths(turns: Array) -> Array:
    size = turns.shape[-1]
    return _cells(np.where(turns > 0, 2 * np.arange(1, size + 1) + turns - 1, 0).max(-1).astype(np.intp), size)


def _turn_counts(cells: Array, rows: _Rows, size: int) -> Array:
    """The weight of the paths that turn left at each node, and of those that turn right."""
    counts = _float(np.bincount(_leaves(cells[:, 0], size), rows.weights, 2 * size + 2))
    for level in range(size.bit_length(), 0, -1):
        start, stop = 1 << (level - 1), min(1 << level, size + 1)
        counts[start:stop] = counts[2 * start : 2 * stop].reshape(-1, 2).sum(1)
    return counts[2:].reshape(-1, 2).T
