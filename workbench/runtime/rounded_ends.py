"""Learnt hyperparameters that lie so near an end of their domain that a float does not hold their distance from it.

Strong evidence does that to the weight of a spike, which may even be rounded onto 0 or 1. The true value then lies
between two neighbouring floats. An answer is right if it is the same at both.
"""

import copy
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from workbench.runtime.modules import Generated
from workbench.runtime.rounded_matrices import require_stable_draws, require_stable_law

Values = dict[str, Any]
_TINY = float(np.finfo(float).tiny)


def neighbours(model: Generated, values: Mapping[str, Any], size: int | None) -> tuple[Values, Values] | None:
    """Two sets of values inside the domains that the floats cannot tell from these; None if no end is near."""
    names = [name for name in model.having("hyperparameter") if model.variables[name].get("may_reach_an_end")]
    if not names:
        return None
    columns = {
        name: np.asarray(values[name])[..., None] if not model.axes(name) else np.asarray(values[name])
        for name in model.having("hyperparameter")
    }
    domains, nearer, further = model.call("domains", [], columns, size=size), dict(values), dict(values)
    for name in names:
        first = second = columns[name]
        for end, inwards in zip(domains[name], (1, -1), strict=True):
            if np.isfinite(end).all() and (is_near := inwards * (first - end) < 1e-6 * abs(end) + _TINY).any():
                first = np.where(inwards * (first - end) > 0, first, np.nextafter(end, inwards * np.inf))
                second = np.where(is_near, first + inwards * 2 * np.spacing(abs(first)), second)
                second = np.where(is_near & (columns[name] == 0), inwards * _TINY, second)
        if second is not columns[name]:
            nearer[name], further[name] = (each.reshape(np.shape(values[name]))[()] for each in (first, second))
    return (nearer, further) if any(further[name] is not values[name] for name in names) else None


def inside(model: Generated, values: Mapping[str, Any], size: int | None) -> Values:
    """The values, with any that was rounded onto an end moved to the next float."""
    return (neighbours(model, values, size) or [dict(values)])[0]


def call_at_learnt(
    model: Generated, function: str, arguments: Iterable[object], values: Mapping[str, Any], **options: Any
) -> Any:
    """`Generated.call` at a posterior's hyperparameters. It raises if the answer needs digits that they have lost."""
    size = options.get("size")
    pair = neighbours(model, values, size)
    if function in ("mean", "variance", "quantile", "distributions", "sample_prior", "sample_predictive"):
        require_stable_law(model, pair[0] if pair else values, size, only_means=function == "mean")
    other = pair and model.call(function, arguments, pair[1], **copy.deepcopy(options))  # with the same random numbers
    answer = model.call(function, arguments, pair[0] if pair else values, **options)
    if pair:
        require_same(model, pair, answer, other)
    if function == "sample_predictive":
        require_stable_draws(model, pair[0] if pair else values, size, answer)
    return answer


def require_same(model: Generated, pair: tuple[Values, Values], answer: Any, other: Any) -> None:
    """Of the answers at two neighbours. What is no number, such as a scipy.stats object, is not compared."""
    for one, two in zip(*(each if isinstance(each, tuple) else [each] for each in (answer, other)), strict=True):
        if isinstance(one, np.ndarray | float) and not np.allclose(one, two, 1e-8, 1e-280, equal_nan=True):
            raise lost_distance(model, pair)


def differing(logs: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Where the log densities at two neighbours are not the same."""
    return ~np.isclose(logs, others, 1e-9, 1e-9)


def lost_distance(model: Generated, pair: tuple[Values, Values]) -> ValueError:
    names = [name for name in model.having("hyperparameter") if pair[0][name] is not pair[1][name]]
    return ValueError(
        f"the data have moved {' and '.join(names)} nearer to an end of its domain than a float can hold, and this "
        "answer depends on that distance"
    )
