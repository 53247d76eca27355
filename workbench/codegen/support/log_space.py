"""Elementary functions in forms that neither cancel nor overflow."""

from collections.abc import Callable

import numpy as np

from workbench.codegen.support.inputs import Array


def _times(factor: Array, logarithm: Array) -> Array:
    """A product in which 0 * log(0) is 0."""
    return np.where(factor == 0, 0.0, factor * logarithm)


def _log_expm1(exponent: Array) -> Array:
    """log |exp(exponent) - 1|."""
    gap = -abs(exponent)
    return np.maximum(exponent, 0) + np.where(gap < -1, np.log1p(-np.exp(gap)), np.log(-np.expm1(gap)))


def _log1p_rest(x: Array) -> Array:
    """log(1 + x) - x, to full relative accuracy near 0."""
    series = -x * x * (1 / 2 - x * (1 / 3 - x * (1 / 4 - x * (1 / 5 - x * (1 / 6 - x * (1 / 7 - x / 8))))))
    return np.where(abs(x) < 0.01, series, np.log1p(x) - x)


def _expm1_rest(x: Array) -> Array:
    """exp(x) - 1 - x, to full relative accuracy near 0."""
    series = x * x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720 + x / 5040)))))
    return np.where(abs(x) < 0.01, series, np.expm1(x) - x)


def _log_sum(logs: Array) -> Array:
    """The log of the sum, along the first axis, of the numbers whose logs are given."""
    top = logs.max(0)
    top = np.where(np.isfinite(top), top, 0)
    return top + np.log(np.exp(logs - top).sum(0))


def _redone(values: Array, doubtful: Array, formula: Callable[..., Array], *parameters: Array) -> Array:
    """The values, with those that are doubtful computed again by a slower formula in the parameters."""
    if not np.count_nonzero(doubtful):
        return values
    values, doubtful, *spread = np.broadcast_arrays(values, doubtful, *parameters)
    values = np.array(values, np.result_type(values, float))
    values[doubtful] = formula(*[np.asarray(parameter[doubtful], float) for parameter in spread])
    return values
