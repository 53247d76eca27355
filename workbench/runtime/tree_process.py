"""Random distributions on the line by nested halving: the limit over binary trees."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import scipy

from workbench.runtime.interval_masses import Distribution, has_atoms
from workbench.runtime.kept_data import Data, finite, frequencies, whole_number
from workbench.runtime.modules import ModelLike
from workbench.runtime.posterior import Posterior
from workbench.runtime.process import Given, Process
from workbench.runtime.summaries import plots, tail_levels
from workbench.runtime.tree_posterior import (
    TreePosterior,
    cell_masses,
    cells_of,
    inverse_of,
    levels_of,
    require_support,
)

DEEPEST = 24
_USUAL_DEPTH = 10
_FIXED_POINTS = [-1e3, -1, 0.1, 0.5, 2, 1e3]  # every saved tree has its base's distribution function at these
_LEVELS = np.r_[2.0**-DEEPEST, np.arange(1, 16) / 16, 1 - 2.0**-DEEPEST]  # and a newer one its quantiles at these


class Draws(NamedTuple):
    """Observed values, and the base's distribution function at each. Release 0.1.0 saved only the latter."""

    levels: np.ndarray
    weights: np.ndarray
    values: np.ndarray | None = None


class _Splits(NamedTuple):
    """The first nodes of a tree, which a table names by the cells that they split."""

    size: int
    base: Distribution | None

    def names(self) -> list[str]:
        nodes = np.arange(1, self.size + 1)
        width = 0.5 ** (np.frexp(nodes)[1] - 1)
        levels = (nodes + np.array([[0], [0.5], [1]])) * width - 1
        places = levels if self.base is None else inverse_of(self.base)(levels)
        return [f"{low:.5g} to {high:.5g}, split at {cut:.5g}" for low, cut, high in places.T]


class TreeProcess(Process[Draws, np.ndarray]):
    """A vector variable is given as a function of an array of nodes. The root is 1, and node j is at level log2(j).

    Each node halves its cell's mass under the distribution given to `about`, which is uniform on [0, 1] by default.
    """

    systems = ("Trees",)
    coarsens = True
    batch_type = Draws
    base: Distribution | None = None

    def __init__(self, model: ModelLike, /, **functions: Given) -> None:
        super().__init__(model, **functions)
        if self.observed["coding"] != "cells":
            raise ValueError(f"{self.model.name} does not observe paths; use a PrefixProcess")

    def about(self, base: Distribution) -> Self:
        """The process whose cells are cut at the quantiles of this continuous scipy.stats distribution."""
        if self.batches or not hasattr(base, "cdf") or has_atoms(base):
            raise TypeError("give a continuous distribution, before any data")
        return self._with(base=base)

    def update(self, values: Data, /, *, weights: Data | None = None) -> Self:
        """The process after more numbers. `weights` counts each."""
        _, given = self._admit({"x": values, "weights": weights})
        found = finite("x", given["x"])
        if found.ndim != 1:
            raise ValueError("x must be n numbers")
        require_support(found, *(0, 1) if self.base is None else self.base.support())
        levels = found if self.base is None else levels_of(self.base, found)
        return self._add(Draws(levels, frequencies(given["weights"], len(found)), found))

    def _levels(self, values: np.ndarray) -> np.ndarray:
        return values if self.base is None else np.asarray(self.base.cdf(values), float)

    def at(self, depth: int) -> Posterior:
        """The posterior of the 2**depth - 1 splits above that depth. Cells are closed on the left.

        About a base it reads and predicts values, and without one the numbers of cells.
        """
        found = self._cells(depth)
        return found if self.base is None else TreePosterior.about(found, self.base)

    def _scaled(self, depth: int) -> TreePosterior:
        return TreePosterior.about(self._cells(depth), self.base or scipy.stats.uniform())

    def log_predictive(self, values: Data, /, *, depth: int = _USUAL_DEPTH) -> np.ndarray:
        """The log predictive density at each value, under the tree that is split to this depth."""
        return self._scaled(depth).log_predictive(values)

    def predictive_cdf(self, values: Data, /, *, depth: int = _USUAL_DEPTH) -> np.ndarray:
        """The chance that a new observation is at most each value."""
        return self._scaled(depth).predictive_cdf(values)

    def _usual(self) -> Posterior:
        return self.at(3)

    def plot(
        self,
        ax: Any = None,
        *,
        depth: int = 7,
        level: float = 0.95,
        data: bool = True,
        label: str = "",
        draws: int = 400,
    ) -> Any:
        """The predictive density in a pointwise band from seeded draws, over a histogram of the `data`."""
        law, batches = self._scaled(depth), [batch for batch in self.batches if batch.weights.any()]
        inverse = inverse_of(law.base)
        seen = [inverse(batch.levels) if batch.values is None else batch.values for batch in batches]
        values = np.concatenate(seen) if seen else inverse(np.array([0.005, 0.995]))
        reach = 0.1 * np.ptp(values) or float(np.ptp(inverse(np.array([0.25, 0.75]))))
        first, last = np.clip([values.min() - reach, values.max() + reach], *law.base.support())
        places = np.linspace(first, last, 802)[1:-1]
        masses = np.quantile(cell_masses(law, draws, 0), tail_levels(level), axis=0)
        low, high = masses[:, cells_of(levels_of(law.base, places), 1 << depth)] * 2**depth * law.base.pdf(places)
        name = label or f"predictive density, {100 * level:g}% band"
        ax = plots().band(ax, places, low, np.exp(law.log_predictive(places)), high, name)
        if data and seen:
            plots().histogram(ax, values, np.concatenate([batch.weights for batch in batches]))
        return plots().finished(ax, "value", "density")

    def _cells(self, depth: int) -> Posterior:
        if whole_number("depth", depth, 1) > DEEPEST:
            raise ValueError(f"depth is {depth!r}, but must be an integer from 1 to {DEEPEST}")
        cells, batches = 1 << int(depth), list(self.batches)
        prior = self._prior(np.arange(1, cells), cells - 1)._with(_coordinates=_Splits(cells - 1, self.base))
        if not batches:
            return prior
        seen = _pooled(batches)
        return self._updated(prior, cells_of(seen.levels, cells), seen.weights)

    def _context(self) -> dict[str, object]:
        if self.base is None:
            return {"context": None}
        inverse = inverse_of(self.base)
        quantiles = np.asarray(inverse(_LEVELS), float) if inverse else np.empty(0)
        return {
            "context": np.round(self.base.cdf(_FIXED_POINTS), 12).tolist(),
            "landmarks": [quantiles, self._levels(quantiles)],
        }

    def _require_context(self, path: str | Path, saved: Mapping[str, Any]) -> None:
        """This base must give the saved levels at the saved base's quantiles, and at every saved observation."""
        pairs = [(batch["values"], batch["levels"]) for batch in saved["batches"] if batch.get("values") is not None]
        pairs += [saved["landmarks"]] if "landmarks" in saved else []
        if saved["context"] is not None:
            pairs.append((np.array(_FIXED_POINTS), saved["context"]))
        if (saved["context"] is None) != (self.base is None) or not all(
            np.allclose(self._levels(values), levels, 0, 2e-12, equal_nan=True) for values, levels in pairs
        ):
            raise ValueError(f"{path} was saved about another base than this process has: give `about` the same one")
        if saved["context"] and "landmarks" not in saved and sum(0 < level < 1 for level in saved["context"]) < 2:
            message = (
                f"{path} was saved by release 0.1.0, and says too little of its base to confirm that it is this one"
            )
            warnings.warn(message, stacklevel=3)


def _pooled(batches: list[Draws]) -> Draws:
    """The levels and weights of these batches as one. A single batch is not copied."""
    if len(batches) == 1:
        return batches[0]
    levels, weights, _ = zip(*batches, strict=True)
    return Draws(np.concatenate(levels), np.concatenate(weights))
