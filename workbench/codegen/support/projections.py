"""The projectors of the index systems, on arrays. Each is built from an index and the size it starts from."""

from collections.abc import Callable
from typing import Any

import numpy as np

from workbench.codegen.support.inputs import Array, _array, _check, _whole


def _positions(name: str, index: Array, size: int) -> Array:
    array = _array(name, index)
    if array.ndim != 1 or array.size == 0 or array.dtype.kind == "b":
        raise ValueError(f"{name} must be a non-empty list of positions, from 0")
    positions = _check(name, array, at_least=0, at_most=size - 1, whole=True).astype(np.intp)
    if len(np.unique(positions)) < len(positions):
        raise ValueError(f"{name} has a position twice")
    return positions


class _Selection:
    """Keeps the coordinates at some positions."""

    def __init__(self, index: Any, size: int) -> None:
        self.kept = _positions("index", index, size)
        self.size = len(self.kept)

    def vector(self, values: Array, start: int = 1, merge: Callable = np.add) -> Array:
        return values[..., self.kept[start - 1 :] - (start - 1)]

    def matrix(self, values: Array) -> Array:
        return values[..., self.kept[:, None], self.kept]

    def labels(self, labels: Array) -> Array:
        raise ValueError("a label has no image when coordinates are deleted")


class _Truncation(_Selection):
    """Keeps the first coordinates."""

    def __init__(self, index: Any, size: int) -> None:
        if _whole("index", index, 1) > size:
            raise ValueError(f"index is {index}, but there are only {size} coordinates")
        super().__init__(np.arange(index), size)


def _is_partition(groups: list[Any], size: int) -> bool:
    """Whether these are lists of integers, none of them empty, that together have each block once."""
    if not (groups and all(type(group) is list and group for group in groups)):
        return False
    blocks = [block for group in groups for block in group]
    return set(map(type, blocks)) == {int} and sorted(blocks) == list(range(size))


class _Coarsening:
    """Merges each group of blocks into one."""

    def __init__(self, index: Any, size: int) -> None:
        groups = list(index)
        if not _is_partition(groups, size):  # other containers, and faults, are read a group at a time
            groups = [_positions(f"index[{number}]", group, size).tolist() for number, group in enumerate(groups)]
            if not _is_partition(groups, size):
                raise ValueError(f"index must be a list of groups that has each of the {size} blocks once")
        self.size, self.lengths = len(groups), np.array([len(group) for group in groups])
        self.blocks = np.array([block for group in groups for block in group])

    def vector(self, values: Array, start: int = 1, merge: Callable = np.add) -> Array:
        """Groups of the same length are merged together, each by halving."""
        firsts, merged = self.lengths.cumsum() - self.lengths, []
        for length in np.unique(self.lengths):
            part = values[..., self.blocks[firsts[self.lengths == length, None] + np.arange(length)]]
            while (half := part.shape[-1] // 2) > 0:
                part = np.concatenate([merge(part[..., :half], part[..., half : 2 * half]), part[..., 2 * half :]], -1)
            merged.append(part[..., 0])
        by_length = np.argsort(self.lengths, kind="stable")
        return np.concatenate(merged, -1)[..., np.argsort(by_length)]

    def labels(self, labels: Array) -> Array:
        coarse = np.repeat(np.arange(self.size), self.lengths)
        return coarse[np.argsort(self.blocks)][labels]
