"""Random distributions on the line by nested halving: the limit over binary trees."""

from typing import Any, Self

import numpy as np

from workbench.runtime.arrays import frequencies, points, refuse_first
from workbench.runtime.measures import has_atoms
from workbench.runtime.modules import ModelLike
from workbench.runtime.posterior import Posterior
from workbench.runtime.process import Process

DEEPEST = 24


class TreeProcess(Process):
    """A vector variable is given as a function of an array of nodes. The root is 1, and node j is at level log2(j).

    Each node halves its cell's mass under the distribution given to `about`, which is uniform on [0, 1] by default.
    """

    systems = ("Trees",)
    coarsens = True
    base: Any = None

    def __init__(self, model: ModelLike, /, **functions: Any) -> None:
        super().__init__(model, **functions)
        if self.observed["coding"] != "cells":
            raise ValueError(f"{self.model.name} does not observe paths; use a PrefixProcess")

    def about(self, base: Any) -> Self:
        """The process whose cells are cut at the quantiles of this continuous scipy.stats distribution."""
        if self.batches or not hasattr(base, "cdf") or has_atoms(base):
            raise TypeError("give a continuous distribution, before any data")
        return self._with(base=base)

    def update(self, values: Any, /, *, weights: Any = None) -> Self:
        found = points("x", values)
        if found.ndim != 1 or found.dtype.kind == "U":
            raise ValueError("x must be n numbers")
        low, high = (0, 1) if self.base is None else self.base.support()
        refuse_first("x", found, (found < low) | (found > high), f"in [{low}, {high}]")
        levels = found if self.base is None else self.base.cdf(found)
        return self._add({"levels": np.asarray(levels, float), "weights": frequencies(weights, len(found))})

    def at(self, depth: int) -> Posterior:
        """The posterior of the 2**depth - 1 splits above that depth. Cells are closed on the left."""
        if not isinstance(depth, int | np.integer) or not 1 <= depth <= DEEPEST:
            raise ValueError(f"depth is {depth!r}, but must be an integer from 1 to {DEEPEST}")
        cells = 1 << int(depth)
        posterior = self._prior(np.arange(1, cells), cells - 1)
        for batch in self.batches:
            labels = np.minimum(batch["levels"] * cells, cells - 1).astype(np.intp)
            posterior = self._updated(posterior, labels, batch["weights"])
        return posterior

    def _context(self) -> Any:
        return None if self.base is None else np.round(self.base.cdf([-1e3, -1, 0.1, 0.5, 2, 1e3]), 12).tolist()
