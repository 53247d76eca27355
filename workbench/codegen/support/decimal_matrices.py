"""Linear algebra on arrays of decimals, for the slow path of a guarded formula."""

from collections.abc import Callable
from typing import Any

import numpy as np

from workbench.codegen.support.decimal_arithmetic import _entrywise
from workbench.codegen.support.decimal_elementary import _D, _decimal_ln
from workbench.codegen.support.inputs import Array


def _takes_arrays(routine: Callable) -> Any:
    """Marks a decimal routine that is given whole arrays, and not one entry of each at a time."""
    routine.takes_arrays = True  # type: ignore[attr-defined]
    return routine


def _eliminated(matrix: Array, right: Array) -> tuple[Array, Array]:
    """The determinant, and matrix^-1 right, by Gauss and Jordan's elimination. Earlier axes run over rows."""
    size, leading = matrix.shape[-1], np.broadcast_shapes(matrix.shape[:-2], right.shape[:-2])
    sides = [np.broadcast_to(side, (*leading, *side.shape[-2:])) for side in (matrix, right)]
    tables, determinants = _entrywise(_D, np.concatenate(sides, -1)), np.full((*leading, 1), _D(1))
    for index in np.ndindex(leading):
        table = tables[index]
        for k in range(size):
            pivot = k + abs(table[k:, k]).argmax()
            if not table[pivot, k]:
                raise ValueError("this formula needs an invertible matrix, and got a singular one")
            table[[k, pivot]] = table[[pivot, k]]
            determinants[index] *= table[k, k] if pivot == k else -table[k, k]
            row = table[k, k:] / table[k, k]
            table[:, k:] -= table[:, k : k + 1] * row
            table[k, k:] = row
    return determinants, tables[..., size:]


@_takes_arrays
def _decimal_solve(matrix: Array, right: Array) -> Array:
    return _eliminated(matrix, right)[1]


@_takes_arrays
def _decimal_solve_vector(matrix: Array, vector: Array) -> Array:
    if matrix.ndim > 2:
        return _decimal_solve(matrix, vector[..., None])[..., 0]
    return _decimal_solve(matrix, vector.reshape(-1, len(matrix)).T).T.reshape(vector.shape)


@_takes_arrays
def _decimal_determinant(matrix: Array) -> Array:
    return _eliminated(matrix, matrix[..., :0])[0]


@_takes_arrays
def _decimal_log_abs_det(matrix: Array) -> Array:
    return _entrywise(_decimal_ln, abs(_decimal_determinant(matrix)))


@_takes_arrays
class _DecimalInverse:
    """The inverse of P, the sum of the parts. With a `covariance` S, (S^-1 + P)^-1, which is (I + S P)^-1 S."""

    def __init__(self, *parts: Array, covariance: Array = None) -> None:
        total: Array = sum(parts)
        self.right = unit = np.eye(total.shape[-1], dtype=int).astype(object)
        self.left = total
        if covariance is not None:
            self.left, self.right = unit + covariance @ total, covariance

    def log_det(self) -> Array:
        return _decimal_log_abs_det(self.left)

    def times(self, *summands: Array) -> Array:
        vector: Array = sum(summands)
        return _decimal_solve_vector(self.left, (self.right @ vector[..., None])[..., 0])

    def quadratic(self, vector: Array) -> Array:
        return (vector * self.times(vector)).sum(-1, keepdims=True)

    def matrix(self) -> Array:
        return _decimal_solve(self.left, self.right)


@_takes_arrays
def _decimal_shrunk(covariance: Array, *precisions: Array) -> _DecimalInverse:
    return _DecimalInverse(*precisions, covariance=covariance)


@_takes_arrays
def _decimal_diag(entries: Array, size: int) -> Array:
    return np.asarray(entries, object)[..., None] * np.eye(size, dtype=int).astype(object)


@_takes_arrays
def _decimal_shrunk_by_diagonal(covariance: Array, precision: Array) -> _DecimalInverse:
    return _decimal_shrunk(covariance, _decimal_diag(precision, covariance.shape[-1]))
