"""Random graphs: the limit over the graphs on the first vertices."""

import math
from typing import Any, Self

import numpy as np

from workbench.runtime.arrays import points, refuse_first
from workbench.runtime.posterior import Posterior
from workbench.runtime.prefixes import PrefixProcess
from workbench.runtime.process import Stitched


class GraphProcess(PrefixProcess):
    """A variable on pairs is given as a function of two arrays of vertices, from 0, the earlier first; one on
    vertices as a function of one.

    Pairs are in the order of `np.tril_indices(order, -1)`.
    """

    systems = ("Graphs",)

    def update(self, graphs: Any, /, **known: Any) -> Self:
        """A list of symmetric adjacency matrices, which may differ in order. Their diagonals are not read."""
        if any(self.model.variables.get(name, {}).get("vertices") for name in known):
            raise TypeError("a variable on the vertices is given to the constructor, as a function of them")
        return super().update([_pairs(f"graphs[{k}]", graph) for k, graph in enumerate(graphs)], **known)

    def at(self, order: int) -> Posterior | Stitched:
        """The posterior on the first `order` vertices."""
        return super().at(_size(order))

    def moments(self, order: int) -> tuple[Any, Any]:
        return super().moments(_size(order))

    def _index(self, positions: list[int]) -> Any:
        return (1 + math.isqrt(1 + 8 * len(positions))) // 2

    def _evaluate(self, name: str, given: Any, index: np.ndarray) -> Any:
        order = self._index(list(index))
        where = [np.arange(order)] if self.model.variables[name].get("vertices") else np.tril_indices(order, -1)[::-1]
        return super()._evaluate(name, (lambda _: given(*where)) if callable(given) else given, index)


def _size(order: int) -> int:
    if not isinstance(order, int | np.integer) or order < 2:
        raise ValueError(f"order is {order!r}, but must be an integer that is at least 2")
    return math.comb(order, 2)


def _pairs(name: str, graph: Any) -> np.ndarray:
    matrix = points(name, graph)
    if matrix.ndim != 2 or not 2 <= len(matrix) == matrix.shape[1]:
        raise ValueError(f"{name} has shape {matrix.shape}, but must be a square matrix on two or more vertices")
    refuse_first(name, matrix, matrix != matrix.T, "equal to its mirror image")
    return matrix[np.tril_indices(len(matrix), -1)]
