"""Random graphs: the limit over the graphs on the first vertices."""

import math
from collections.abc import Iterable
from typing import Self

import numpy as np

from workbench.runtime.intake import _agreed, _labels_of
from workbench.runtime.kept_data import Data, floats, refuse_first, whole_number
from workbench.runtime.modules import Fields
from workbench.runtime.posterior import Posterior
from workbench.runtime.prefix_process import PrefixProcess
from workbench.runtime.process import Given
from workbench.runtime.site_functions import evaluated
from workbench.runtime.stitched import Stitched


class GraphProcess(PrefixProcess):
    """A variable on pairs is given as a function of two arrays of vertices, from 0, the earlier first; one on
    vertices as a function of one.

    Pairs are in the order of `np.tril_indices(order, -1)`.
    """

    systems = ("Graphs",)

    def update(self, graphs: Iterable[Data], /, **known: Data) -> Self:  # type: ignore[override]
        """A list of symmetric adjacency matrices, which may differ in order. Their diagonals are not read."""
        if any(self.model.variables.get(name, {}).get("vertices") for name in known):
            raise TypeError("a variable on the vertices is given to the constructor, as a function of them")
        rows, columns = [], self.columns
        _, given = self._admit({"the graphs": graphs, **known})
        exchangeable = self._kind == "shared" and not self.model.having("known")
        for number, graph in enumerate(given.pop("the graphs")):
            rows.append(_pairs(f"graphs[{number}]", graph))
            columns = _agreed(columns, "the graphs", None if exchangeable else _labels_of(graph)[1])
        return PrefixProcess.update(self._with(columns=columns), rows, **given)

    def at(self, order: int) -> Posterior | Stitched:
        """The posterior on the first `order` vertices."""
        return super().at(_size(order))

    def moments(self, order: int) -> tuple[Fields, Fields]:
        """The posterior mean and variance of each coordinate on the first `order` vertices."""
        return super().moments(_size(order))

    def _index(self, positions: list[int]) -> int:
        """The order of the graph that has so many pairs."""
        return (1 + math.isqrt(1 + 8 * len(positions))) // 2

    def _evaluate(self, name: str, given: Given, index: np.ndarray) -> np.ndarray:
        order = self._index(list(index))
        where = [np.arange(order)] if self.model.variables[name].get("vertices") else np.tril_indices(order, -1)[::-1]
        return super()._evaluate(name, (lambda _: evaluated(name, given, *where)) if callable(given) else given, index)


def _size(order: int) -> int:
    return math.comb(whole_number("order", order, 2), 2)


def _pairs(name: str, graph: Data) -> np.ndarray:
    """The entries of an adjacency matrix below its diagonal."""
    rows, columns = _labels_of(graph)
    _agreed(_agreed({}, name, columns), f"the transpose of {name}", rows)
    matrix = floats(name, graph)
    if matrix.ndim != 2 or not 2 <= len(matrix) == matrix.shape[1]:
        raise ValueError(f"{name} has shape {matrix.shape}, but must be a square matrix on two or more vertices")
    np.fill_diagonal(matrix, 0)
    refuse_first(name, matrix, ~np.isfinite(matrix), "a finite number")
    refuse_first(name, matrix, matrix != matrix.T, "equal to its mirror image")
    return matrix[np.tril_indices(len(matrix), -1)]
