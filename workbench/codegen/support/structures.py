"""Rankings, paths in a binary tree and graphs, as raw data and as coordinates."""

import math
from typing import Any

import numpy as np

from workbench.codegen.support.inputs import Array, _float, _whole
from workbench.codegen.support.permutations import _items, _refuse_repeats
from workbench.codegen.support.projections import _Truncation
from workbench.codegen.support.reductions import _Rows


def _inversion_code(name: str, rows: Array, first: int) -> Array:
    """For each item, how many earlier items have a later place."""
    places = np.ascontiguousarray(_items(name, rows, first).T)
    if (np.sort(places, 0) != np.arange(len(places))[:, None]).any():
        _refuse_repeats(name, rows, first)
    return _float([(places[:item] > place).sum(0) for item, place in enumerate(places)]).reshape(places.shape).T


def _from_inversions(code: Array) -> Array:
    places = np.empty(code.shape, np.intp)
    for item in range(code.shape[-1]):
        places[..., item] = item - code[..., item]
        places[..., :item] += places[..., :item] >= places[..., item : item + 1]
    return places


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


def _order(size: int) -> int:
    """The number of vertices that have this many pairs."""
    order = (1 + math.isqrt(1 + 8 * size)) // 2
    if order * (order - 1) != 2 * size:
        raise ValueError(f"no graph has {size} pairs of vertices")
    return order


def _pair_ends(size: int, which: int) -> Array:
    """The earlier (0) or later (1) vertex of each pair, from 1."""
    return np.tril_indices(_order(size), -1)[1 - which] + 1


class _Subgraph(_Truncation):
    """Keeps the pairs of the first vertices."""

    def __init__(self, index: Any, size: int) -> None:
        if _whole("index", index, 2) > _order(size):
            raise ValueError(f"index is {index}, but there are only {_order(size)} vertices")
        super().__init__(index * (index - 1) // 2, size)

    def vertices(self, values: Array) -> Array:
        return np.array(values[..., : _order(self.size)])
