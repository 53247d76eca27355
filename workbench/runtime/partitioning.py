"""Partitions of the line, or of a set of labels, into blocks."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from types import EllipsisType

import numpy as np

from workbench.runtime.dates import Clock
from workbench.runtime.kept_data import Data, floats, is_text, points

Label = str | int | float | EllipsisType


class Intervals:
    """The blocks [edges[k], edges[k + 1])."""

    def __init__(self, edges: Data, clock: Clock | None = None) -> None:
        self.clock, self.edges = clock, floats("edges", edges)
        if self.edges.ndim != 1 or len(self.edges) < 2 or not (self.edges[1:] > self.edges[:-1]).all():
            raise ValueError("cuts and edges must be strictly increasing numbers, and edges at least two")
        self.size = len(self.edges) - 1

    @property
    def landmarks(self) -> np.ndarray:
        """The numbers at which a rounding error would move a point to another block, in order."""
        return self.edges

    def blocks_of(self, values: np.ndarray) -> np.ndarray:
        """The block of each value, or `size` for a value in none."""
        if is_text(values) and len(values):
            raise ValueError("text has no place on the line: partition it with blocks=...")
        found = np.searchsorted(self.edges, np.asarray(values, float), "right") - 1
        return np.where(found < 0, self.size, found)

    def names(self) -> list[str]:
        texts = [f"{edge:.8g}" for edge in self.edges]
        if self.clock:
            dates = self.clock.dates(self.edges)
            texts = [text if np.isnat(date) else str(date) for text, date in zip(texts, dates, strict=True)]
        return [f"{low} to {high}" for low, high in pairwise(texts)]

    def apply(self, function: Callable[..., Data]) -> Data:
        """A function of a block's two ends, on all the blocks at once."""
        return function(self.edges[:-1].copy(), self.edges[1:].copy())


class Groups:
    """Each block is a label, a collection of labels, or `...` for all the others."""

    def __init__(self, blocks: Iterable[Label | Iterable[Label]]) -> None:
        self.blocks = [[b] if isinstance(b, str) or not isinstance(b, Iterable) else list(b) for b in blocks]
        self.size = len(self.blocks)
        named = [(label, number) for number, block in enumerate(self.blocks) for label in block if label is not ...]
        rests = [number for number, block in enumerate(self.blocks) for label in block if label is ...]
        self.labels = points("blocks' labels", [label for label, _ in named])
        self.owners = np.array([number for _, number in named], np.intp)  # the block of each label
        self.rest = rests[0] if rests else self.size  # the block of every other value
        self._owner_of = dict(zip(self.labels.tolist(), self.owners.tolist(), strict=True))
        if not self.blocks or len(self._owner_of) < len(named) or len(rests) > 1:
            raise ValueError("blocks must be one or more groups of labels, with no label in two of them")

    @property
    def landmarks(self) -> np.ndarray:
        """The numbers at which a rounding error would move a point to another block, in order."""
        return np.empty(0) if is_text(self.labels) else np.sort(self.labels)

    def blocks_of(self, values: np.ndarray) -> np.ndarray:
        """The block of each value, or `size` for a value in none."""
        if len(values) and len(self.labels) and is_text(values) != is_text(self.labels):
            shown = f"{self.labels[0].item()!r} and {values[0].item()!r}"
            raise ValueError(f"the blocks' labels and the values must both be text or both numbers, unlike {shown}")
        distinct, back = np.unique(values, return_inverse=True)
        return np.array([self._owner_of.get(label, self.rest) for label in distinct.tolist()], np.intp)[back]

    def names(self) -> list[str]:
        return [" or ".join("others" if label is ... else str(label) for label in block) for block in self.blocks]

    def apply(self, function: Callable[..., Data]) -> Data:
        """A function of a list of labels, on each block."""
        return [function(list(block)) for block in self.blocks]


Partition = Intervals | Groups
Blocks = Iterable[Label | Iterable[Label]]


def partition_of(cuts: Data | None, edges: Data | None, blocks: Blocks | None, clock: Clock | None = None) -> Partition:
    """The partition that one of the three keywords of `at` describes. With a clock, cuts and edges are dates."""
    read = clock.numbers if clock else floats
    if cuts is not None and edges is None and blocks is None:
        return Intervals(np.r_[-np.inf, read("cuts", cuts), np.inf], clock)
    if edges is not None and cuts is None and blocks is None:
        return Intervals(read("edges", edges), clock)
    if blocks is not None and cuts is None and edges is None and not clock:
        return Groups(blocks)
    raise TypeError("give one of cuts and edges" if clock else "give one of cuts, edges and blocks")


def tally(partition: Partition, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weight in each block, and last the weight in none."""
    return np.bincount(partition.blocks_of(values), weights, partition.size + 1).astype(float)
