"""The posterior of a tree at one depth, on the scale of the data."""

from typing import Any

import numpy as np

from workbench.runtime.interval_masses import Distribution
from workbench.runtime.kept_data import Data, finite, refuse_first
from workbench.runtime.posterior import Posterior


def inverse_of(base: Distribution) -> Any:
    """The quantile function of a distribution in either of SciPy's styles, if it has one."""
    return getattr(base, "ppf", None) or getattr(base, "icdf", None)


def levels_of(base: Distribution, values: np.ndarray) -> np.ndarray:
    levels = np.asarray(base.cdf(values), float)
    refuse_first("x", values, ~((levels >= 0) & (levels <= 1)), "a point where the base's cdf lies in [0, 1]")
    return levels


def require_support(values: np.ndarray, low: float, high: float) -> None:
    refuse_first("x", values, (values < low) | (values > high), f"in [{low}, {high}]")


def cells_of(levels: np.ndarray, count: int) -> np.ndarray:
    return np.minimum(levels * count, count - 1).astype(np.intp)


def cell_masses(posterior: Posterior, draws: int, rng: np.random.Generator | int | None) -> np.ndarray:
    """Draws of the mass of each cell of a tree, from the left."""
    drawn, cells = posterior.sample(draws, rng)._asdict(), np.arange((posterior.size or 0) + 1)
    each = [posterior.known | {name: value[k] for name, value in drawn.items()} for k in range(draws)]
    return np.exp([posterior.model.call("log_likelihood", [cells], values, size=posterior.size) for values in each])


class TreePosterior(Posterior):
    """Observations are values of the base distribution, which shapes the density within each cell."""

    base: Distribution

    @staticmethod
    def about(cells: Posterior, base: Distribution) -> "TreePosterior":
        found = object.__new__(TreePosterior)
        vars(found).update(vars(cells), base=base)
        return found

    @property
    def cells(self) -> Posterior:
        """The same posterior, whose observations are the numbers of cells, from 0. This is what `save` writes."""
        found = object.__new__(Posterior)
        vars(found).update(vars(self))
        return found

    @property
    def _count(self) -> int:
        return (self.size or 0) + 1

    @property
    def cuts(self) -> np.ndarray:
        """The values between the cells."""
        return inverse_of(self.base)(np.arange(1, self._count) / self._count)

    def update(self, x: Data, /, **known: Data) -> Any:
        if self.model.options["by"] in known:
            self.groups()
        values = finite("x", x)
        require_support(values, *self.base.support())
        return self.about(self.cells.update(cells_of(levels_of(self.base, values), self._count), **known), self.base)

    def groups(self, labels: Data | None = None, /, **own: Data) -> Any:
        raise TypeError("groups and change points take the numbers of cells: use `cells`, or a process for each group")

    def change_points(self, chance: float, **options: Any) -> Any:
        return self.groups()

    def project(self, index: Any) -> Posterior:
        found = self.cells.project(index)
        if (found.size or 0) & ((found.size or 0) + 1):
            raise ValueError(f"{index!r} nodes are no whole number of levels: use `cells.project`")
        return self.about(found, self.base)

    def log_predictive(self, x: Data, /, **known: Data) -> np.ndarray:
        """The log predictive density at each value."""
        values = np.atleast_1d(finite("x", x))
        logs = self.cells.log_predictive(cells_of(levels_of(self.base, values), self._count), **known)
        return logs + np.log(self._count) + np.ravel(self.base.logpdf(values))

    def predictive_cdf(self, x: Data, /, **known: Data) -> np.ndarray:
        """The chance that a new observation is at most each value."""
        levels = levels_of(self.base, finite("x", x))
        masses, cells = (
            np.exp(self.cells.log_predictive(np.arange(self._count), **known)),
            cells_of(levels, self._count),
        )
        return np.minimum(np.r_[0, masses.cumsum()][cells] + masses[cells] * (levels * self._count - cells), 1)

    def sample_predictive(self, draws: int, /, **known: Any) -> np.ndarray:
        rng = np.random.default_rng(known.pop(self.model.options["rng"], None))
        cells = np.asarray(self.cells.sample_predictive(draws, **known, **{self.model.options["rng"]: rng}))
        levels = (cells + rng.random(cells.shape)) / self._count
        return inverse_of(self.base)(np.clip(levels, np.finfo(float).tiny, np.nextafter(1, 0)))
