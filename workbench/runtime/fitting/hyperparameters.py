"""The hyperparameters that maximise the total evidence of some groups' statistics."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from workbench.runtime.fitting.maximising import Bounds, Chart, Ends, Point, Search
from workbench.runtime.groups.group_statistics import GroupTable, InTurn, Together, of_groups
from workbench.runtime.modules import Generated

__all__ = ["Bounds", "domains", "fitted_values"]


def domains(model: Generated, values: Mapping[str, Any], size: int | None) -> Ends:
    """The ends of each variable that can be fitted, after those on which they depend."""
    if not model.has("domains"):
        raise ValueError(
            f"the module of {model.name} does not give its domains: write it anew with `workbench generate`"
        )
    matrices = [name for name in model.having("hyperparameter") if model.axes(name) == 2]
    matrices = [name for name in matrices if model.variables[name].get("definite", not model.has_axes)]
    return model.call("domains", [], values, size=size) | dict.fromkeys(matrices)


def fitted_values(
    statistics: Together,
    table: GroupTable,
    values: Mapping[str, Any],
    names: Iterable[str],
    bounds: Bounds,
    is_default: bool,
) -> dict[str, Any]:
    """The best values of these hyperparameters. If they were not named, those that cannot be fitted are passed over."""
    model, size, first = statistics.model, statistics.size, of_groups(statistics.model, values, 0)
    model.accept(names, ("hyperparameter",))
    possible = [name for name in domains(model, first, size) if name not in model.keywords("statistic")]
    for name in set() if is_default else set(names) - set(possible):
        raise ValueError(f"{name} cannot be fitted: it is discrete, has a fixed total, or enters the data's statistic")
    start = {name: np.array(values[name], float) for name in possible if name in names}
    if not start:
        raise ValueError(f"{model.name} has no hyperparameter that can be fitted here")

    def ends(point: Point) -> Ends:
        found = domains(model, first | point, size)
        return {name: found[name] for name in start}

    def value(at: np.ndarray) -> float:
        return float(statistics.log_evidence(table, {**values, **chart.point(at)}).sum())

    def with_slopes(at: np.ndarray, scales: np.ndarray) -> tuple[float, np.ndarray]:
        point = chart.point(at)
        slopes = model.call("group_gradient", [table], {**values, **point}, size=size)._asdict()
        return value(at), chart.pulled_back(point, {name: slopes[name].sum(0) for name in point})

    chart = Chart(start, ends)
    is_derived = chart.fixed and model.has("group_gradient") and not isinstance(statistics, InTurn)
    found = Search(chart, bounds, value, with_slopes if is_derived else None).maximum(must_be_sharp=True)
    return {name: entry if entry.ndim else float(entry) for name, entry in found.items()}
