"""Keeping the blocks of a partition numbered from 0 without gaps, each with its row in several tables."""

import numpy as np
from numpy.random import Generator

from workbench.codegen.samplers.compiled.compiling import _compiled


@_compiled
def _with_rows(table: np.ndarray, rows: int) -> np.ndarray:
    """The table, or a copy of it with room for that many rows."""
    if len(table) >= rows:
        return table
    longer = np.zeros((rows,) + table.shape[1:])
    old, new = table.ravel(), longer.ravel()
    for place in range(len(old)):
        new[place] = old[place]
    return longer


@_compiled
def _relabel(labels: np.ndarray, old: int, new: int) -> None:
    for n in range(len(labels)):
        labels[n] = new if labels[n] == old else labels[n]


@_compiled
def _renumber(labels: np.ndarray, blocks: int) -> np.ndarray:
    """Number the blocks in order of first appearance. Returns the new number of each."""
    numbers, seen = np.zeros(blocks, np.int64), 0
    for n in range(len(labels)):
        if numbers[labels[n]] == 0:
            seen += 1
            numbers[labels[n]] = seen
        labels[n] = numbers[labels[n]] - 1
    for block in range(blocks):
        numbers[block] -= 1
    return numbers


@_compiled
def _renumbered(table: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    moved = np.zeros((len(numbers),) + table.shape[1:])
    old, new, width = table.ravel(), moved.ravel(), table.size // len(table)
    for block in range(len(numbers)):
        for place in range(width):
            new[numbers[block] * width + place] = old[block * width + place]
    return moved


@_compiled
def _pair_and_their_blocks(rng: Generator, labels: np.ndarray) -> np.ndarray:
    """Two items at random, and then the other members of their blocks in a random order."""
    size = len(labels)
    first = int(rng.random() * size)
    second = (first + 1 + int(rng.random() * (size - 1))) % size
    members, count = np.zeros(size, np.int64), 2
    members[0], members[1] = first, second
    for n in range(size):
        if (labels[n] == labels[first] or labels[n] == labels[second]) and n != first and n != second:
            place = 2 + int(rng.random() * (count - 1))
            members[count] = members[place]
            members[place] = n
            count += 1
    return members[:count]
