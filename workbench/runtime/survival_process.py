"""Survival times under independent hazards, from the numbers that died in each step and that lived through it."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np

from workbench.runtime.dates import Duration, durations, seconds_of
from workbench.runtime.groups.grouped_posterior import Posteriors
from workbench.runtime.groups.labelling import Labels, factorised, labels_of
from workbench.runtime.kept_data import Data, finite, frequencies, refuse_first, whole_number
from workbench.runtime.modules import ModelLike
from workbench.runtime.posterior import Posterior
from workbench.runtime.process import Given, Process
from workbench.runtime.survival_curves import Curves, Follow

_MOST_STEPS = 10_000_000  # in all groups together
_ENTRIES = 1 << 21  # of the table of draws by steps that is held at a time


class Subjects(NamedTuple):
    """For each subject, the steps that came before entry, the last step at risk, and whether it ended in death."""

    entry: np.ndarray
    exit: np.ndarray
    died: np.ndarray
    weights: np.ndarray
    groups: np.ndarray | None


class SurvivalProcess(Curves, Process[Subjects, np.ndarray]):
    """A vector variable is given as a function of an array of steps, from 1, or as a number.

    The model must observe survival histories, as `beta_hazards` does: see `MODEL["structure"]["watched"]`.
    """

    systems = ("Prefixes",)
    batch_type = Subjects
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

        A death counts in the step in which it falls, and a censored subject in the steps that it completed.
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
        refuse_first(name, found, steps > _MOST_STEPS, f"within {_MOST_STEPS:,} steps: see `in_steps`")
        return np.where(abs(steps - ends) <= 1e-15 * ends, ends, steps)

    def update(
        self,
        time: Data,
        event: Data,
        /,
        *,
        by: Data | None = None,
        entry: Data | None = None,
        weights: Data | None = None,
    ) -> Self:
        """`event` is 1 for a death at `time`, and 0 for a subject last seen alive then. `by` gives each one's group.

        A subject with a late `entry` is at risk from the first step that starts at that time or later.
        """
        _, given = self._admit({"time": time, "event": event, "by": by, "entry": entry, "weights": weights})
        steps, died = self._steps("time", given["time"]), np.atleast_1d(finite("event", given["event"]))
        entered = np.zeros(len(steps)) if entry is None else self._steps("entry", given["entry"])
        groups = None if by is None else labels_of("by", given["by"]).copy()
        for name, column in ("event", died), ("entry", entered), ("by", steps if groups is None else groups):
            if column.shape != steps.shape:
                raise ValueError(f"{name} has shape {column.shape}, but there are {len(steps)} times")
        refuse_first("event", died, (died != 0) & (died != 1), "1 for a death or 0 for censoring")
        for name, column in (("time", steps), ("entry", entered)) if self._scale == "steps" else ():
            refuse_first(name, column, column % 1 != 0, "a whole number of steps: see `in_steps`")
        for subject in np.flatnonzero((steps < entered) | (steps == entered) & (died == 1))[:1]:
            fate = f"subject {subject} {'dies' if died[subject] else 'is censored'} at step {steps[subject]:g}"
            raise ValueError(f"{fate}, but is at risk only after step {entered[subject]:g}")
        first, last = np.ceil(entered).astype(np.intp), np.where(died, np.ceil(steps), np.floor(steps)).astype(np.intp)
        counted = frequencies(given["weights"], len(steps))
        return self._add(Subjects(np.minimum(first, last), last, (died == 1) & (first < last), counted, groups))

    def _add(self, batch: Subjects) -> Self:
        if self.batches:
            before = self.batches.first.groups
            if (before is None) != (batch.groups is None):
                raise ValueError("give `by` in every update, or in none")
            if before is not None and batch.groups is not None:
                Labels(before[:1].copy()).find(batch.groups[:1])  # they must be of one kind
        return super()._add(batch) if len(batch.exit) else self

    def _context(self) -> dict[str, object]:
        return {"context": [self._scale, self._width]}

    def _subjects(self) -> Subjects:
        batches = list(self.batches) or [Subjects(*np.zeros((4, 0), np.intp), None)]
        return Subjects(*(None if parts[0] is None else np.concatenate(parts) for parts in zip(*batches, strict=True)))  # type: ignore[arg-type]

    @property
    def labels(self) -> np.ndarray | None:
        """The groups in sorted order, or None if `update` was given none."""
        groups = self._subjects().groups
        return None if groups is None else factorised(groups)[0]

    def __getitem__(self, label: object) -> Self:
        """The process of one group."""
        subjects, labels = self._subjects(), self.labels
        if labels is None or subjects.groups is None:
            raise KeyError("these subjects have no groups")
        own = subjects.groups == labels[Labels(labels).positions(labels_of("the label", [label]))[0]]
        alone = self._with(batches=type(self.batches)(), n=0.0)
        return alone._add(Subjects(*(column[own] for column in subjects[:4]), None))  # type: ignore[index]

    def _counts(self, size: int) -> tuple[np.ndarray, np.ndarray]:
        """The weight that died in each of the first steps, and that lived through it, with a row for each group."""
        entry, last, died, weights, labels = self._subjects()
        groups = np.zeros(len(last), np.intp) if labels is None else factorised(labels)[1]
        count = groups.max(initial=0) + 1
        if count * size > _MOST_STEPS:
            raise ValueError(f"{count} groups of {size} steps are too many: see `in_steps`")

        def tallied(steps: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
            cells = groups * (size + 2) + np.minimum(steps, size + 1)
            return np.bincount(cells, weights, count * (size + 2)).reshape(count, -1)

        def reaching(steps: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
            return tallied(steps, weights)[:, :0:-1].cumsum(1)[:, :0:-1]

        lived = reaching(last - died, weights)
        if entry.any():  # whole counts say where a difference of weights is 0
            is_empty = reaching(last - died, None) == reaching(entry, None)
            lived = np.where(is_empty, 0, np.maximum(lived - reaching(entry, weights), 0))
        return tallied(last, weights * died)[:, 1:-1], lived

    def _hazards(self, size: int) -> Posteriors:
        """Each step of each group as a history of one step, in which some died and the others lived."""
        died, lived = self._counts(size)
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

    @property
    def _horizon(self) -> int:
        return int(self._subjects().exit.max(initial=1))

    def _places(self, times: Data) -> np.ndarray:
        return np.floor(self._steps("times", times)).astype(np.intp)

    def _times(self, places: np.ndarray) -> np.ndarray:
        """Durations are reported in days."""
        return places * (self._width / (86400 if self._scale == "durations" else 1))

    @property
    def _time_name(self) -> str:
        return "days" if self._scale == "durations" else "time"

    def _follow_up(self, size: int) -> Follow:
        return Follow(*self._counts(size))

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
