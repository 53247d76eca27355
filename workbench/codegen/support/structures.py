"""Rankings, paths in a binary tree and graphs, as raw data and as coordinates."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from workbench.codegen.support.inputs import Array, _float, _whole
from workbench.codegen.support.permutations import _items, _refuse_repeats
from workbench.codegen.support.projections import _Truncation
from workbench.codegen.support.reductions import _Rows


def _halves(rows: Array) -> Iterator[tuple[Array, Array]]:
    """The steps of a merge sort: views of the left and right halves of all pairs, of all fours, and so on."""
    for level in range(rows.shape[-1].bit_length() - 1):
        pairs = rows.reshape(-1, 2, 1 << level)
        yield pairs[:, 0], pairs[:, 1]


def _padded(places: Array) -> Array:
    """With more items after all the others, up to a power of 2."""
    size = places.shape[-1]
    padded = np.empty((*places.shape[:-1], 1 << (size - 1).bit_length()), np.intp)
    padded[..., :size], padded[..., size:] = places, np.arange(size, padded.shape[-1])
    return padded


def _at_most(ordered: Array, values: Array, bound: int) -> Array:
    """Row by row, how many of the ordered numbers are at most each value. All lie below the bound."""
    rows = np.arange(len(values))[:, None]
    return np.searchsorted((ordered + bound * rows).ravel(), values + bound * rows, "right") - ordered.shape[1] * rows


def _inversion_code(name: str, rows: Array, first: int) -> Array:
    """For each item, how many earlier items have a later place."""
    places, size = _items(name, rows, first), rows.shape[1]
    if (np.sort(places) != np.arange(size)).any():
        _refuse_repeats(name, rows, first)
    if size <= 256:  # quadratic, but on whole columns of bytes
        columns = np.ascontiguousarray(places.T, np.uint8)
        return _float([(columns[:item] > column).sum(0, np.uint8) for item, column in enumerate(columns)]).T
    padded = _padded(places)
    code = np.zeros_like(padded)
    for (left, right), (_, passed) in zip(_halves(padded), _halves(code), strict=True):
        passed += left.shape[1] - _at_most(np.sort(left), right, padded.shape[1])
    return _float(code[:, :size])


def _from_inversions(code: Array) -> Array:
    """Each item enters at some place, and later ones push it back."""
    size = code.shape[-1]
    places = _padded(np.arange(size) - code)
    for left, right in _halves(places):
        left += _at_most(np.sort(right) - np.arange(right.shape[1]), left, places.shape[-1])
    return places[..., :size]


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
        if (index := _whole("index", index, 2)) > _order(size):
            raise ValueError(f"index is {index}, but there are only {_order(size)} vertices")
        super().__init__(index * (index - 1) // 2, size)

    def vertices(self, values: Array) -> Array:
        return np.array(values[..., : _order(self.size)])
