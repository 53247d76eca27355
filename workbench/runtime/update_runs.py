"""Consecutive updates as one, so that a posterior does not depend on how its data were cut into batches.

Hyperparameters are rounded when they are stored, and those that are ill-conditioned sums, such as a regression's
covariance, lose digits that the next update would need. The statistic keeps those digits. So a posterior keeps the
hyperparameters from which it started and the merged statistic of all its data, and updates from there.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from workbench.runtime.modules import Fields, Generated

Evidence = float | str  # a log evidence, or why there is none


class Run(NamedTuple):
    """Updates that share their known variables, and the state that they led to."""

    start: dict[str, Any]  # the hyperparameters before the first update, and the known variables common to all rows
    evidence_before: Evidence
    statistic: tuple[Any, ...]  # of all the rows, as plain tuples, which `merge` reads and pickle can write
    hyperparameters: tuple[Any, ...]
    evidence: Evidence

    def led_to(self, hyperparameters: Fields, evidence: Evidence) -> bool:
        """Whether a posterior in this state is still the run's, or was changed by other means."""
        return self.evidence == evidence and all(map(np.array_equal, self.hyperparameters, hyperparameters))

    def admits(self, model: Generated, statistic: Fields, values: Mapping[str, Any]) -> bool:
        """Whether a further statistic was taken at the same size and values as this run's, and so can be merged."""
        shared = self.start.keys() & (model.keywords("statistic") | set(model.having("known")))
        same_kind = isinstance(statistic, tuple) and statistic[:2] == self.statistic[:2]
        return same_kind and all(np.array_equal(values.get(name, np.nan), self.start[name]) for name in shared)

    def extended(self, model: Generated, statistic: Fields) -> "Run":
        return run_from(model, self.start, self.evidence_before, model.module.merge(self.statistic, statistic))

    def saved(self, model: Generated) -> dict[str, Any]:
        fields = model.module.Statistic._fields
        return {"start": self.start, "evidence": self.evidence_before, "statistic": self.statistic, "fields": fields}


def run_from(model: Generated, values: Mapping[str, Any], before: Evidence, statistic: Fields) -> Run:
    """The run that starts at these values, with this log evidence, and takes in the statistic."""
    hyperparameters, evidence = model.call("update_from", [statistic], values), before
    try:
        if not isinstance(before, str):
            evidence = before + model.call("log_evidence_from", [statistic], values)
    except (NotImplementedError, ValueError) as error:
        evidence = str(error)
    start = {name: np.array(values[name], float)[()] for name in model.keywords("update_from") & values.keys()}
    return Run(start, before, plain_statistic(statistic), tuple(hyperparameters), evidence)


def loaded_run(
    model: Generated, saved: dict[str, Any] | None, hyperparameters: Fields, evidence: Evidence
) -> Run | None:
    """The saved run, unless there is none or the module has since come to keep another statistic."""
    if not saved or saved["statistic"][0] != model.digest or (later := later_fields(model, saved["fields"])) is None:
        return None
    statistic = plain_statistic(saved["statistic"]) + later
    return Run(saved["start"], saved["evidence"], statistic, tuple(hyperparameters), evidence)


def later_fields(model: Generated, saved_fields: Sequence[str]) -> tuple[float, ...] | None:
    """The values of the fields that a saved statistic lacks, or None if the module keeps another statistic.

    Only `fractional` may be missing. Such a file took each whole count for exact, and a 0 there says the same.
    """
    endings = {tuple(saved_fields): (), (*saved_fields, "fractional"): (0.0,)}
    return endings.get(model.module.Statistic._fields)


def plain_statistic(value: Any) -> Any:
    """A statistic in plain tuples, with a copy of each array, which its owner could still change."""
    if isinstance(value, tuple | list):
        return tuple(map(plain_statistic, value))
    return value.copy() if isinstance(value, np.ndarray) else value
