"""Subjects that were followed until they died or were censored, and the numbers at risk that they come to."""

from typing import NamedTuple, Self

import numpy as np

from workbench.runtime.groups.labelling import Labels, factorised, labels_of
from workbench.runtime.intake import _exact_slices
from workbench.runtime.kept_data import Data, finite, frequencies, refuse_first
from workbench.runtime.process import Process
from workbench.runtime.survival_curves import Curves, Follow

MOST_STEPS = 10_000_000  # in all groups together


class Subjects(NamedTuple):
    """For each subject, when it came to be at risk, when that ended, and whether it ended in death."""

    entry: np.ndarray
    exit: np.ndarray
    died: np.ndarray
    weights: np.ndarray
    groups: np.ndarray | None


class Followed(Curves, Process[Subjects, np.ndarray]):  # type: ignore[misc]
    """A process that keeps subjects. A subclass reads their times, and cuts time into steps."""

    batch_type = Subjects
    _unit = "time"  # what messages call the times that `_read` gives

    def _read(self, name: str, times: Data) -> np.ndarray:
        raise NotImplementedError

    def _stepped(self) -> Subjects:
        """The subjects, with the number of steps before each one's entry, and its last step at risk."""
        raise NotImplementedError

    def update(
        self,
        time: Data,
        event: Data,
        *,
        by: Data | None = None,
        entry: Data | None = None,
        weights: Data | None = None,
    ) -> Self:
        """`event` is 1 for a death at `time`, and 0 for a subject last seen alive then. `by` gives each one's group.

        A subject with a late `entry` is at risk only after it.
        """
        _, given = self._admit({"time": time, "event": event, "by": by, "entry": entry, "weights": weights})
        times, died = self._read("time", given["time"]), np.atleast_1d(finite("event", given["event"]))
        if times.ndim != 1:
            raise ValueError(f"time has shape {times.shape}, but must have shape (n,)")
        entered = np.zeros(len(times)) if entry is None else self._read("entry", given["entry"])
        groups = None if by is None else labels_of("by", given["by"]).copy()
        for name, column in ("event", died), ("entry", entered), ("by", times if groups is None else groups):
            if column.shape != times.shape:
                raise ValueError(f"{name} has shape {column.shape}, but there are {len(times)} times")
        refuse_first("event", died, (died != 0) & (died != 1), "1 for a death or 0 for censoring")
        for subject in np.flatnonzero((times < entered) | (times == entered) & (died == 1))[:1]:
            fate = f"subject {subject} {'dies' if died[subject] else 'is censored'} at {self._unit} {times[subject]:g}"
            raise ValueError(f"{fate}, but is at risk only after {self._unit} {entered[subject]:g}")
        return self._add(Subjects(entered, times, died == 1, frequencies(given["weights"], len(times)), groups))

    def _add(self, batch: Subjects) -> Self:
        if self.batches:
            before = self.batches.first.groups
            if (before is None) != (batch.groups is None):
                raise ValueError("give `by` in every update, or in none")
            if before is not None and batch.groups is not None:
                Labels(before[:1].copy()).find(batch.groups[:1])  # they must be of one kind
        return super()._add(batch) if len(batch.exit) else self

    def _subjects(self) -> Subjects:
        nobody = np.zeros(0, np.intp)
        batches = list(self.batches) or [Subjects(nobody, nobody, nobody, nobody, None)]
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
        entries, exits, died, weights = (column[own] for column in subjects[:4])
        return alone._add(Subjects(entries, exits, died, weights, None))

    def _follow_up(self, size: int) -> Follow:
        """The weight that died in each of the first steps, and that lived through it, with a row for each group."""
        entry, last, died, weights, labels = self._stepped()
        groups = np.zeros(len(last), np.intp) if labels is None else factorised(labels)[1]
        count = groups.max(initial=0) + 1
        if count * size > MOST_STEPS:
            raise ValueError(f"{count} groups of {size} steps are too many: round the times")

        def tallied(steps: np.ndarray, weights: np.ndarray) -> np.ndarray:
            cells = groups * (size + 2) + np.minimum(steps, size + 1)
            return np.bincount(cells, weights, count * (size + 2)).reshape(count, -1)

        def reaching(steps: np.ndarray, weights: np.ndarray) -> np.ndarray:
            return tallied(steps, weights)[:, :0:-1].cumsum(1)[:, :0:-1]

        lived = reaching(last - died, weights)
        if entry.any():
            lived = np.sum([reaching(last - died, part) - reaching(entry, part) for part in _exact_slices(weights)], 0)
        return Follow(tallied(last, weights * died)[:, 1:-1], lived)

    @property
    def _horizon(self) -> int:
        return int(self._stepped().exit.max(initial=1))
