"""Graphs whose coordinates are their pairs of vertices."""

import math
from typing import Any

import numpy as np

from workbench.codegen.support.inputs import Array, _whole
from workbench.codegen.support.projections import _Truncation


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
