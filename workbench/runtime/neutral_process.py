"""Survival in continuous time, under a prior that is neutral to the right and is given by a Levy density."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from workbench.runtime.base_measures import base_of, is_measure, masses
from workbench.runtime.interval_masses import has_atoms
from workbench.runtime.kept_data import Data, finite, refuse_first
from workbench.runtime.modules import ModelLike
from workbench.runtime.partitioning import Intervals
from workbench.runtime.process import Given
from workbench.runtime.subjects import Followed, Subjects

_MOST_DIVISIONS = 12
_GRID = 200  # evenly spaced times that medians and plots use, besides those in the data
_ENTRIES = 1 << 22  # of the table of draws by blocks that is held at a time


class NeutralProcess(Followed):
    """The variable that scales the Levy density is a continuous `Measure` on the times from 0. The others are numbers.

    The steps of time run from each time in the data, or in a question, to the next.
    """

    systems = ("Subsets",)
    of_atoms = True
    _grid: np.ndarray  # the ends of the steps, from 0

    def __init__(self, model: ModelLike, /, **functions: Given) -> None:
        super().__init__(model, **functions)
        if not self.model.has("survival_posterior"):
            raise ValueError(f"{self.model.name} does not observe censored deaths at the atoms of a Levy prior")
        vars(self).update(_grid=np.zeros(1))
        measures = [name for name, given in self.functions.items() if not isinstance(given, float)]
        for name in measures:
            base = base_of(self.functions[name])
            if not is_measure(self.functions[name]) or not (
                callable(base) or hasattr(base, "cdf") and not has_atoms(base)
            ):
                raise TypeError(f"{name} must be one number, or a Measure with a continuous base")
        if len(measures) != 1 or not self._scales(measures[0]):
            raise TypeError("give the variable that the Levy density is proportional to as a Measure, and no other")

    def _scales(self, name: str) -> bool:
        """Whether the mean number of atoms is proportional to a variable, which then adds up over the steps."""
        values = self.functions | {name: np.array([1.0, 3.0])}
        rates = self.model.call("survival_posterior", [0, 0], values, size=2).new_atoms()
        return bool(np.isclose(3 * rates[0], rates[1], 1e-5, 0))

    def _read(self, name: str, times: Data) -> np.ndarray:
        found = np.atleast_1d(finite(name, times))
        refuse_first(name, found, found < 0, "at least 0")
        return found

    def _for(self, times: Data | None) -> Self:
        subjects = self._subjects()
        last = subjects.exit.max(initial=0)
        asked = np.linspace(0, last or 1, _GRID + 1) if times is None else self._read("times", times)
        grid = np.unique(np.r_[0, subjects.entry, subjects.exit, asked])
        return self._with(_grid=grid if len(grid) > 1 else np.array([0.0, 1.0]))

    def _stepped(self) -> Subjects:
        subjects = self._subjects()
        return subjects._replace(
            entry=self._grid.searchsorted(subjects.entry), exit=self._grid.searchsorted(subjects.exit)
        )

    def _places(self, times: Data) -> np.ndarray:
        return self._grid.searchsorted(self._read("times", times))

    def _times(self, places: np.ndarray) -> np.ndarray:
        return self._grid[places]

    def _median_times(self) -> np.ndarray:
        """A mean curve also falls between the times of the grid, so the step in which it passes 1/2 is divided."""
        own, times = self, super()._median_times()
        for _ in range(_MOST_DIVISIONS):
            ends = times[np.isfinite(times) & (times > 0)]
            starts = own._grid[own._grid.searchsorted(ends) - 1]
            if (ends - starts <= 1e-7 * ends).all():
                break
            own = self._for(np.linspace(starts, ends, 65).ravel())
            times = np.where(np.isfinite(times), own._halved(own._means(np.arange(len(own._grid)))), np.inf)
        return times

    def _usual_times(self) -> Data:
        return np.arange(1, 6) / 5 * (self._subjects().exit.max(initial=0) or 1)

    def fit(self, *names: str, **options: Any) -> Self:
        raise TypeError("a NeutralProcess has no evidence to maximise: fit a SurvivalProcess, in fine steps")

    def _posteriors(self, size: int) -> list[Any]:
        """The module's posterior of the atoms in the first steps, for each group."""
        steps, values = Intervals(self._grid[: size + 1]), dict(self.functions)
        for name, given in self.functions.items():
            values[name] = given if isinstance(given, float) else masses(name, given, steps, additive=True).inside
        counts = zip(*self._follow_up(size), strict=True)
        return [self.model.call("survival_posterior", pair, values, size=size) for pair in counts]

    def _log_steps(self, size: int) -> np.ndarray:
        return np.array([posterior.log_survival() for posterior in self._posteriors(size)])

    def _drawn_log_steps(self, size: int, draws: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
        posteriors = self._posteriors(size)
        for count in np.diff(np.r_[0 : draws : max(_ENTRIES // (size * len(posteriors)), 1), draws]):
            yield np.stack([posterior.sample_log_survival(count, rng) for posterior in posteriors], 1)
