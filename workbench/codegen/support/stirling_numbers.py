"""Logs of Stirling numbers, by their recursions. The work grows with the largest n times the largest k."""

from collections.abc import Callable

import numpy as np

from workbench.codegen.support.inputs import Array


def _log_triangle(n: Array, k: Array, weight: Callable[[int, Array], Array]) -> Array:
    """Where T(0, 0) = 1, and T(m + 1, k) = weight(m, k) T(m, k) + T(m, k - 1). Only one row is kept at a time."""
    n, k = np.broadcast_arrays(np.asarray(n, np.int64), np.asarray(k, np.int64))
    result, wanted = np.full(n.shape, -np.inf), (k >= 0) & (k <= n)
    columns = np.arange(k[wanted].max(initial=0) + 1)
    row, done = np.where(columns == 0, 0.0, -np.inf), 0
    for target in np.unique(n[wanted]):
        for m in range(done, target):
            with np.errstate(divide="ignore"):
                row = np.logaddexp(np.log(weight(m, columns)) + row, np.r_[-np.inf, row[:-1]])
        here, done = wanted & (n == target), target
        result[here] = row[k[here]]
    return result


def _require_small(n: Array, k: Array) -> None:
    if np.max(n, initial=0) * (1000 + np.max(np.minimum(k, n), initial=0)) > 1e8:
        raise ValueError("a Stirling number is too large to be computed by its recursion")


def _log_stirling1(n: Array, k: Array) -> Array:
    _require_small(n, k)
    return _log_triangle(n, k, lambda m, columns: float(m))


def _log_stirling2(n: Array, k: Array) -> Array:
    _require_small(n, k)
    return _log_triangle(n, k, lambda m, columns: columns)
