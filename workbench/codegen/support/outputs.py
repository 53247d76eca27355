"""Results as floats and fresh arrays."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from workbench.codegen.support.inputs import Array


def _finite(name: str, values: Array) -> Array:
    if not np.isfinite(values).all():
        raise ValueError(f"the new value of {name} is not finite: the data are impossible, or too large for float64")
    return values


def _as_scalar(name: str, value: Array) -> float:
    number = float(np.asarray(value).item())
    return number if math.isfinite(number) else _finite(name, number)


def _as_array(name: str, values: Array, *shape: int) -> Array:
    result = np.empty([max(length, 0) for length in shape])
    result[...] = values
    return _finite(name, result)


def _integers(name: str, values: Array) -> Array:
    """NumPy would turn a float that is too large into any integer."""
    if not np.all(abs(values) < 2.0**63):
        raise ValueError(f"{name} reaches {np.max(abs(values)):.3g}, which is too large for a 64-bit integer")
    return np.asarray(values).astype(np.int64)


def _unchanged(build: Callable, *values: Array) -> Any:
    return build(*[np.array(value) if np.ndim(value) else float(value) for value in values])


def _as_log(value: Array, statistic: Any) -> float:
    number = float(np.asarray(value).item())
    sums = () if number > -math.inf else [part[-1] if isinstance(part, tuple) else part for part in statistic[3:]]
    if not number < math.inf or any(np.isposinf(part).any() for part in sums):
        raise ValueError("the log evidence is not a number: the data are impossible, or too large for float64")
    return number


def _per_draw(values: Array, *parameters: tuple[Array, int]) -> Array:
    """A float, or one for each draw if some (parameter, number of its own axes) has an axis of draws."""
    leading = np.broadcast_shapes(*[np.shape(parameter)[:-axes] for parameter, axes in parameters])
    return np.array(np.broadcast_to(values, (*leading, 1))[:, 0]) if leading else float(np.asarray(values).item())
