"""Partitions of the line or of a set of labels, and the measures that give their blocks a mass."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.runtime.arrays import floats, points

NULL_MASS = float(np.finfo(float).tiny)  # stands for a measure's 0 where a domain is open; summaries show it as 0


@dataclass(frozen=True)
class Measure:
    """`mass` times `base`: a scipy.stats distribution, a mapping from labels to masses, or a cumulative function."""

    base: Any
    mass: float = 1.0


def has_atoms(distribution: Any) -> bool:
    """SciPy's newer continuous distributions have a `pmf` too, which is 0."""
    if not (hasattr(distribution, "pmf") and hasattr(distribution, "pdf")):
        return hasattr(distribution, "pmf")
    return distribution.pmf(distribution.median()) > 0


def _slack(point: float, values: Any) -> Any:
    """SciPy subtracts `loc` from a value. If the lattice through `point` is not whole, that misses by up to this."""
    return 4 * np.spacing(abs(point) + np.abs(values)) if point % 1 else 0


def _before(distribution: Any, edges: np.ndarray) -> np.ndarray:
    """Just left of each edge. Between the points of their lattice, some of SciPy's `cdf`s interpolate or give NaN."""
    if hasattr(getattr(distribution, "dist", distribution), "xk"):  # a list of any values
        return np.nextafter(edges, -np.inf)
    point = distribution.median()
    slack = _slack(point, edges)
    return point + np.ceil(edges - point - slack) - 1 + slack


def _mass_at(distribution: Any, labels: list[Any]) -> np.ndarray:
    if not has_atoms(distribution):
        return np.zeros(len(labels))
    found, slack = distribution.pmf(labels), _slack(distribution.median(), labels)
    if not np.any(slack):
        return found
    return np.where(found > 0, found, distribution.cdf(labels + slack) - distribution.cdf(labels - slack))


class Intervals:
    """The blocks [edges[k], edges[k + 1])."""

    def __init__(self, edges: Any) -> None:
        self.edges = floats(edges)
        if self.edges.ndim != 1 or len(self.edges) < 2 or not (self.edges[1:] > self.edges[:-1]).all():
            raise ValueError("cuts and edges must be strictly increasing numbers, and edges at least two")
        self.size = len(self.edges) - 1

    def blocks_of(self, values: np.ndarray) -> np.ndarray:
        """The block of each value, or `size` for a value in none."""
        if values.dtype.kind == "U" and len(values):
            raise ValueError("text has no place on the line: partition it with blocks=...")
        found = np.searchsorted(self.edges, np.asarray(values, float), "right") - 1
        return np.where(found < 0, self.size, found)

    def masses(self, base: Any) -> np.ndarray:
        if not hasattr(base, "cdf"):
            return np.diff(np.asarray(base(self.edges), float))
        edges = np.where(np.isinf(self.edges), self.edges, _before(base, self.edges)) if has_atoms(base) else self.edges
        below = base.cdf(edges)
        above = base.ccdf(edges) if hasattr(base, "ccdf") else base.sf(edges)
        return np.where(below[:-1] < 0.5, np.diff(below), -np.diff(above))

    def apply(self, function: Any) -> Any:
        return function(self.edges[:-1], self.edges[1:])


class Groups:
    """Each block is a label, a collection of labels, or `...` for all the others."""

    def __init__(self, blocks: Sequence[Any]) -> None:
        self.blocks = [list(b) if isinstance(b, set | frozenset | list | tuple | range) else [b] for b in blocks]
        self.size = len(self.blocks)
        self.index = {label: number for number, block in enumerate(self.blocks) for label in block}
        if not self.blocks or len(self.index) < sum(map(len, self.blocks)):
            raise ValueError("blocks must be one or more groups of labels, with no label in two of them")

    def blocks_of(self, values: np.ndarray) -> np.ndarray:
        rest = self.index.get(..., self.size)
        distinct, back = np.unique(values, return_inverse=True)
        return np.array([self.index.get(label, rest) for label in distinct.tolist()], np.intp)[back]

    def masses(self, base: Any) -> np.ndarray:
        if not hasattr(base, "cdf"):
            raise ValueError("the mass of labels needs a mapping or a scipy.stats distribution, not a function")
        labels = [label for label in self.index if label is not ...]
        found = np.zeros(self.size)
        np.add.at(found, [self.index[label] for label in labels], _mass_at(base, labels))
        if ... in self.index:
            found[self.index[...]] += max(1 - found.sum(), 0)
        return found

    def apply(self, function: Any) -> Any:
        return [function(block) for block in self.blocks]


Partition = Intervals | Groups


def partition_of(cuts: Any, edges: Any, blocks: Any) -> Partition:
    if sum(given is not None for given in (cuts, edges, blocks)) != 1:
        raise TypeError("give one of cuts, edges and blocks")
    if blocks is not None:
        return Groups(blocks)
    return Intervals(edges if cuts is None else np.r_[-np.inf, floats(cuts), np.inf])


def tally(partition: Partition, values: np.ndarray, weights: Any) -> np.ndarray:
    """The weight in each block, and last the weight in none."""
    return np.bincount(partition.blocks_of(values), weights, partition.size + 1).astype(float)


def masses(given: Any, partition: Partition, additive: bool) -> tuple[np.ndarray, float]:
    """What a measure or a function of blocks gives each block, and the share that is known to lie outside them."""
    found, outside = _masses(given, partition)
    return np.where(additive & (found == 0), NULL_MASS, found), outside


def _masses(given: Any, partition: Partition) -> tuple[np.ndarray, float]:
    if callable(given) and not hasattr(given, "cdf"):
        return np.asarray(partition.apply(given), float), 0.0
    measure = given if isinstance(given, Measure) else Measure(given)
    if isinstance(measure.base, Mapping):
        found = tally(partition, points("labels", list(measure.base)), list(measure.base.values()))
        return measure.mass * found[:-1], found[-1] / (found.sum() or 1)
    if not (callable(measure.base) or hasattr(measure.base, "cdf")):
        raise TypeError(f"expected a Measure, a distribution, a mapping or a function, not {type(given).__name__}")
    found = partition.masses(measure.base)
    return measure.mass * found, 1 - found.sum() if hasattr(measure.base, "cdf") else 0.0
