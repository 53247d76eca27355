"""Survival times under independent hazards, from the numbers that died in each step and that lived through it."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from workbench.runtime.dates import Duration, durations, seconds_of
from workbench.runtime.groups.grouped_posterior import Posteriors
from workbench.runtime.groups.labelling import Labels
from workbench.runtime.kept_data import Data, finite, refuse_first, whole_number
from workbench.runtime.modules import ModelLike
from workbench.runtime.posterior import Posterior
from workbench.runtime.process import Given
from workbench.runtime.subjects import MOST_STEPS, Followed, Subjects

_ENTRIES = 1 << 21  # of the table of draws by steps that is held at a time


class SurvivalProcess(Followed):
    """A vector variable is given as a function of an array of steps, from 1, or as a number.

    The model must observe survival histories, as `beta_hazards` does: see `MODEL["structure"]["watched"]`.
    """

    systems = ("Prefixes",)
    _unit = "step"
    _width: float = 1.0  # of a step, in seconds if times are durations
    _scale: str = "steps"  # what times are: whole "steps", "numbers" or "durations"

    def __init__(self, model: ModelLike, /, **functions: Given) -> None:
        super().__init__(model, **functions)
        if "watched" not in self.model.structure:
            raise ValueError(f"{self.model.name} does not observe survival histories with a hazard for each step")
        self.model.require("survival", "likelihood.normalized")
        self.model.accept(functions, ("hyperparameter",))

    def in_steps(self, width: float | Duration) -> Self:
        """The process whose steps have this width: a number, or a duration such as "day" if the times are durations.

        A death counts in the step in which it falls, and a censored subject in the steps that it completed. A
        subject that enters late is at risk from the first step that starts then or later.
        """
        if self.batches:
            raise TypeError("give the width of a step before any data")
        if isinstance(width, np.timedelta64) or not isinstance(width, int | float | np.number):
            return self._with(_width=seconds_of(width), _scale="durations")
        if not 0 < width < np.inf:
            raise ValueError(f"the width of a step is {width!r}, but must be positive")
        return self._with(_width=float(width), _scale="numbers")

    def _steps(self, name: str, times: Data) -> np.ndarray:
        """Times in steps. One that only rounding keeps from the end of a step is put on it."""
        found = np.atleast_1d(durations(name, times) if self._scale == "durations" else finite(name, times))
        if found.ndim != 1:
            raise ValueError(f"{name} has shape {found.shape}, but must have shape (n,)")
        refuse_first(name, found, found < 0, "at least 0")
        steps, ends = found / self._width, np.rint(found / self._width)
        refuse_first(name, found, steps > MOST_STEPS, f"within {MOST_STEPS:,} steps: see `in_steps`")
        return np.where(abs(steps - ends) <= 1e-15 * ends, ends, steps)

    def _read(self, name: str, times: Data) -> np.ndarray:
        steps = self._steps(name, times)
        if self._scale == "steps":
            refuse_first(name, steps, steps % 1 != 0, "a whole number of steps: see `in_steps`")
        return steps

    def _stepped(self) -> Subjects:
        entry, time, died, weights, groups = self._subjects()
        first, last = np.ceil(entry).astype(np.intp), np.where(died, np.ceil(time), np.floor(time)).astype(np.intp)
        return Subjects(np.minimum(first, last), last, (died != 0) & (first < last), weights, groups)

    def _usual_times(self) -> Data:
        places = np.unique(np.ceil(np.arange(1, 6) * self._horizon / 5)) * self._width
        return np.rint(places * 1e6).astype("m8[us]") if self._scale == "durations" else places

    def _context(self) -> dict[str, object]:
        return {"context": [self._scale, self._width]}

    def _hazards(self, size: int) -> Posteriors:
        """Each step of each group as a history of one step, in which some died and the others lived."""
        died, lived = self._follow_up(size)
        values, steps = self._values(np.arange(1, size + 1), size), np.arange(died.size)
        own = {n: np.tile(v, len(died))[:, None] for n, v in values.items() if np.ndim(v) and self.model.axes(n)}
        shared = values | {name: column[0] for name, column in own.items()} | {self.model.options["size"]: 1}
        prior = Posterior(self.model, **shared, **{self.model.structure["watched"]: 1}).groups(steps, **own)
        counted = {
            self.model.options["by"]: np.tile(steps, 2),
            self.model.options["weights"]: np.r_[died.ravel(), lived.ravel()],
        }
        return prior.update(np.repeat([0, 1], died.size)[:, None], **counted)

    def at(self, size: int) -> Posteriors:
        """The posteriors of the first `size` steps, as groups that are labelled from 1."""
        if self.labels is not None:
            raise ValueError("choose one group first, as in process[label]")
        return self._hazards(whole_number("size", size, 1))._with(_labels=Labels(np.arange(1, size + 1)))

    @property
    def log_evidence(self) -> float:
        """The log marginal likelihood of the histories in all groups."""
        return float(self._hazards(self._horizon).log_evidence.sum())

    def _places(self, times: Data) -> np.ndarray:
        return np.floor(self._steps("times", times)).astype(np.intp)

    def _times(self, places: np.ndarray) -> np.ndarray:
        """Durations are reported in days."""
        return places * (self._width / (86400 if self._scale == "durations" else 1))

    @property
    def _time_name(self) -> str:
        return "days" if self._scale == "durations" else "time"

    def _log_steps(self, size: int) -> np.ndarray:
        hazards = self._hazards(size)
        dying, living = hazards.log_predictive([[0], [1]]).T
        return np.where(dying < -1, np.log1p(-np.exp(np.minimum(dying, -1))), living).reshape(-1, size)

    def _drawn_log_steps(self, size: int, draws: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
        hazards = self._hazards(size)
        step = max(_ENTRIES // len(hazards), 1)
        for count in np.diff(np.r_[0:draws:step, draws]):
            drawn = hazards.sample(count, rng)._asdict()
            values: dict[str, Any] = {name: value.reshape(-1, 1) for name, value in drawn.items()}
            alive = np.ones((count * len(hazards), 1), bool)
            logs = self.model.call("log_likelihood", [alive], values | {self.model.structure["watched"]: 1}, size=1)
            yield logs.reshape(count, -1, size)
