"""Predictive densities that the rounding of a posterior's hyperparameters cannot spoil.

A row's predictive density is the evidence with that row over the evidence without it. That ratio is slow, but it
comes from the statistic, so it serves for the rows at which the usual formula is sensitive to the hyperparameters.
"""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from workbench.runtime.modules import Generated
from workbench.runtime.rounded_ends import differing, lost_distance, neighbours
from workbench.runtime.rounded_matrices import jittered
from workbench.runtime.update_runs import Run

_TOLERANCE = 2e-9
_FEW_ROWS = 4  # are tried first, to see whether any row needs a second look


def log_predictive(model: Generated, run: Run, x: Any, values: Mapping[str, Any], size: int | None) -> np.ndarray:
    """The log predictive density of each row of an admitted sample, given the values to which the run led."""

    def usual(x: Any, values: Mapping[str, Any]) -> np.ndarray:
        return model.call("log_predictive", [x], values, size=size)

    def sensitive(rows: np.ndarray) -> np.ndarray:
        """Where rounding the hyperparameters moves the result too far, and further than rounding the row does."""
        sample, given = model.rows_of(x, values, rows)
        learnt = [name for name in model.having("hyperparameter") if not np.array_equal(given[name], run.start[name])]
        allowed = _TOLERANCE * np.maximum(abs(logs[rows]), 1)
        try:
            changed = [usual(sample, given | {name: jittered(given[name])}) for name in learnt]
            definite = [name for name in learnt if model.variables[name].get("definite")]
            changed += [usual(sample, given | {name: _widened(given[name])}) for name in definite]
            moved = sum((abs(other - logs[rows]) for other in changed), np.zeros(len(rows)))
        except ValueError:  # rounding alone takes the hyperparameters out of their domain
            return rows
        if (moved > allowed).any() and not isinstance(sample, tuple):
            with suppress(ValueError):
                allowed += 10 * abs(usual(jittered(sample), given) - logs[rows])
        return rows[moved > allowed + 1e-14 * abs(float(run.evidence))]

    pair = neighbours(model, values, size)
    logs = usual(x, pair[0] if pair else values)
    possible, doubtful = np.flatnonzero(np.isfinite(logs)), np.empty(0, np.intp)
    has_moments = any(isinstance(field, tuple) for field in run.statistic)
    if pair:
        doubtful = np.flatnonzero(differing(logs, usual(x, pair[1])))
    elif has_moments and isinstance(run.evidence, float) and len(possible):
        doubtful = sensitive(possible) if len(sensitive(possible[:: max(len(possible) // _FEW_ROWS, 1)])) else doubtful
    for row in doubtful:
        sample, given = model.rows_of(x, values, np.array([row]))
        statistic = model.call("statistic", [sample], given, size=size)
        if run.admits(model, statistic, given) and isinstance(run.evidence, float):
            merged = model.module.merge(run.statistic, statistic)
            logs[row] = model.call("log_evidence_from", [merged], run.start) + run.evidence_before - run.evidence
        elif pair:
            raise lost_distance(model, pair)
    return logs


def _widened(matrix: Any) -> np.ndarray:
    """With its diagonal raised by as much as an update may have raised it, to keep the matrix definite in floats."""
    size = len(matrix)
    return matrix * (1 + size * (size + 1) * 2.0**-51 * np.eye(size))
