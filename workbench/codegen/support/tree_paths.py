"""Paths in a binary tree: as the cell in which each ends, and as the turn (1 left, 2 right) taken at each node."""

from collections.abc import Callable

import numpy as np

from workbench.codegen.support.enumerated_laws import _cells_of, _looked_up
from workbench.codegen.support.inputs import Array
from workbench.codegen.support.law_interface import _Law
from workbench.codegen.support.reductions import _Rows


def _leftmost_leaf(size: int) -> int:
    return 1 << ((2 * size + 1).bit_length() - 1)


def _leaves(cells: Array, size: int) -> Array:
    """The node of each cell. Cells count from the left, so the deepest come first; node i has children 2i, 2i + 1."""
    nodes = cells + _leftmost_leaf(size)
    return np.where(nodes > 2 * size + 1, nodes - (size + 1), nodes)


def _cells(nodes: Array, size: int) -> Array:
    """The cell that each node lies in."""
    while (deep := nodes > 2 * size + 1).any():
        nodes = np.where(deep, nodes // 2, nodes)
    return (nodes - _leftmost_leaf(size)) % (size + 1)


def _paths(cells: Array, size: int) -> Array:
    nodes, turns = _leaves(cells[:, 0], size), np.zeros((len(cells), size + 1))
    for _ in range(size.bit_length()):
        turns[np.arange(len(cells)), nodes // 2] = nodes % 2 + 1
        nodes //= 2
    return turns[:, 1:]


def _path_sums(size: int, left: Array, right: Array) -> Array:
    """For each cell, the sum along its path of `left` at the nodes where it turns left, and `right` at the others."""
    sums, leftmost = _sums_down_to_nodes(size, left, right), _leftmost_leaf(size)
    return np.concatenate([sums[..., leftmost:], sums[..., size + 1 : leftmost]], -1)


def _sums_down_to_nodes(size: int, left: Array, right: Array) -> Array:
    """The same for the path to each node, by its number."""
    sums = np.zeros((*np.broadcast_shapes(np.shape(left), np.shape(right))[:-1], 2 * size + 2))
    sums[..., 2::2], sums[..., 3::2] = left, right
    for level in range(1, size.bit_length()):
        start, stop = 1 << level, min(2 << level, size + 1)
        parents = sums[..., start:stop]
        for children in (sums[..., 2 * start : 2 * stop : 2], sums[..., 2 * start + 1 : 2 * stop : 2]):
            children += parents
    return sums


def _from_paths(turns: Array) -> Array:
    size = turns.shape[-1]
    return _cells(np.where(turns > 0, 2 * np.arange(1, size + 1) + turns - 1, 0).max(-1).astype(np.intp), size)


def _turn_counts(cells: Array, rows: _Rows, size: int) -> Array:
    """The weight of the paths that turn left at each node, and of those that turn right."""
    by_cell, counts = np.bincount(cells[:, 0], rows.weights, size + 1), np.zeros(2 * size + 2)
    leftmost = _leftmost_leaf(size)
    counts[leftmost:], counts[size + 1 : leftmost] = np.split(by_cell, [len(counts) - leftmost])
    for level in range(size.bit_length(), 0, -1):
        start, stop = 1 << (level - 1), min(1 << level, size + 1)
        counts[start:stop] = counts[2 * start : 2 * stop : 2] + counts[2 * start + 1 : 2 * stop : 2]
    return counts[2:].reshape(-1, 2).T


def _passing_by(left: Array, right: Array) -> Array:
    """The weight of the paths that miss each node: they miss its parent, or turn the other way there."""
    size = left.shape[-1]
    return _sums_down_to_nodes(size, right, left)[..., 1 : size + 1]


def _walked(rng: np.random.Generator, leading: tuple[int, ...], size: int, *laws: Callable[..., _Law]) -> Array:
    """Draws of the cell in which a path ends, at a cost of its depth each.

    The laws are those of `_chain`, and read no turn but the parent's. So each node's chance of turning right can be
    asked once, on turns that all lead to left children, or all to right ones.
    """
    positions, parts = np.arange(1.0, size + 1), []
    for number, law in enumerate(laws[:size]):
        here = positions[number:] if number == len(laws) - 1 else positions[number : number + 1]
        as_left, as_right = (law(here, np.full(size, turn)).mean() for turn in (1.0, 2.0))
        parts.append(np.where(here % 2 == 0, as_left, as_right) - 1)
    batch = np.broadcast_shapes(*[part.shape[:-1] for part in parts])
    chances = np.concatenate([np.broadcast_to(part, (*batch, part.shape[-1])) for part in parts], -1)
    chances = np.ascontiguousarray(np.moveaxis(chances[..., None], -2, 0))
    nodes, cells = np.ones((*leading, 1), np.intp), _cells_of(chances)
    for _ in range(size.bit_length()):
        right = rng.random(nodes.shape) < _looked_up(chances, np.minimum(nodes, size) - 1, cells)
        nodes = np.where(nodes <= size, 2 * nodes + right, nodes)
    return _cells(nodes[..., 0], size)
