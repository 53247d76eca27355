"""Fitting a process: the numbers within the functions that give its prior."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from workbench.runtime.base_measures import Measure, is_measure
from workbench.runtime.fitting.hyperparameters import domains
from workbench.runtime.fitting.maximising import Bounds, Chart, Ends, Point
from workbench.runtime.modules import Generated
from workbench.runtime.site_functions import is_sklearn_kernel

_POSITIVE, _REAL = (0, np.inf), (-np.inf, np.inf)


def numbers_in(name: str, given: Any) -> Point:
    """What can be fitted of a variable: a number, a measure's mass, a kernel's parameters, a partial's keywords."""
    if is_sklearn_kernel(given):
        return {name: np.exp(given.theta)} if len(given.theta) else {}
    if isinstance(given, partial):
        reals = {key: value for key, value in given.keywords.items() if isinstance(value, float)}
        return {f"{name}.{key}": np.array(value) for key, value in reals.items()}
    if is_measure(given):
        return {name: np.array(given.mass if isinstance(given, Measure) else 1.0)}
    return {name: np.array(given)} if isinstance(given, float) else {}


def _with_numbers(name: str, given: Any, point: Point) -> Any:
    if is_sklearn_kernel(given):
        return given.clone_with_theta(np.log(point[name]))
    if isinstance(given, partial):
        return partial(
            given, **{key: float(point[f"{name}.{key}"]) for key in given.keywords if f"{name}.{key}" in point}
        )
    if is_measure(given):
        return replace(given if isinstance(given, Measure) else Measure(given), mass=float(point[name]))
    return float(point[name])


class Parameters:
    """The numbers of some of a process's functions, on a chart. A keyword that starts positive stays positive."""

    def __init__(self, model: Generated, functions: Mapping[str, Any], names: Iterable[str], bounds: Bounds) -> None:
        self.model, self.given, self.names = model, functions, list(names)
        start: Point = {}
        for name in self.names:
            if not (found := numbers_in(name, functions.get(name))):
                raise ValueError(
                    f"{name} has nothing to fit: give the process a number, a Measure, a scikit-learn kernel, or a "
                    "functools.partial whose keywords are floats"
                )
            start |= found
        if not start:
            raise ValueError("name the variables to fit")
        kernels = {name: functions[name] for name in self.names if is_sklearn_kernel(functions[name])}
        self.bounds = {name: tuple(np.exp(kernel.bounds).T) for name, kernel in kernels.items()} | dict(bounds)
        self._start = start
        self.chart = Chart(start, self._ends)

    def _ends(self, point: Point) -> Ends:
        constants = [name for name in self.names if isinstance(self.given[name], float)]
        ends: dict[str, Any] = {key: _POSITIVE if (value > 0).all() else _REAL for key, value in self._start.items()}
        numbers = {name: value if isinstance(value, float) else np.nan for name, value in self.given.items()}
        declared = domains(self.model, numbers | point, 2) if constants else {}
        for name in constants:
            if not (pair := declared.get(name)):
                raise ValueError(f"{name} cannot be fitted: it does not range over an interval")
            ends[name] = np.fmax(np.max(pair[0]), -np.inf), np.fmin(np.min(pair[1]), np.inf)  # NaN sets no end
        return ends

    def functions(self, point: Point) -> dict[str, Any]:
        return {**self.given, **{name: _with_numbers(name, self.given[name], point) for name in self.names}}

    def at(self, function: Callable[[dict[str, Any]], Any]) -> Callable[[np.ndarray], Any]:
        """A function of a process's functions, as one of the chart's coordinates."""
        return lambda coordinates: function(self.functions(self.chart.point(coordinates)))
