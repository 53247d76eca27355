"""Linear algebra by Cholesky factors. Axes before the last two, if any, run over observations or draws."""

from collections.abc import Callable

import numpy as np
import scipy

from workbench.codegen.support.inputs import Array, _array, _check, _entry, _float, _refuse

_SINGULAR = "this formula needs a positive definite matrix, and got a singular one"


def _transposed(matrix: Array) -> Array:
    return matrix.swapaxes(-1, -2)


def _diagonal(matrix: Array) -> Array:
    return matrix.diagonal(0, -2, -1)


def _diag(entries: Array, size: int) -> Array:
    return np.asarray(entries)[..., None] * np.eye(size)


def _scaled(factor: Array, matrix: Array) -> Array:
    """A scalar, or a diagonal matrix given by its entries, times a matrix."""
    return np.asarray(factor)[..., None] * matrix


def _outer(left: Array, right: Array) -> Array:
    return left[..., :, None] * right[..., None, :]


def _gram(function: Callable, nugget: Array, sites: Array) -> Array:
    """The function at each two sites. It sees them on a first axis and the last, as its scalars may have rows."""
    values = function(sites.reshape(-1, 1, 1), sites) + np.zeros((len(sites), 1, len(sites)))
    matrix = np.moveaxis(values, 0, 1) + _diag(nugget, len(sites))
    return matrix[0] if len(matrix) == 1 else matrix


def _apply(matrix: Array, vector: Array) -> Array:
    return vector @ matrix.T if matrix.ndim == 2 else (matrix @ vector[..., None])[..., 0]


def _symmetric(matrix: Array) -> Array:
    return (matrix + _transposed(matrix)) / 2


def _pivoted(matrix: Array) -> tuple[Array, Array]:
    """(L, kept) with matrix = L L', for a positive semidefinite matrix. L[kept] is triangular and invertible."""
    scale = np.sqrt(np.maximum(matrix.diagonal(), 0))
    safe = np.where(scale > 0, scale, 1)
    noise = (len(matrix) + 16) * 2.0**-52  # a smaller pivot is rounding
    factor, order, rank, _ = scipy.linalg.lapack.dpstrf(matrix / safe / safe[:, None], noise, lower=1)
    root = np.empty((len(matrix), rank))
    root[order - 1] = np.tril(factor[:, :rank])
    return scale[:, None] * root, order[:rank] - 1


def _root(matrix: Array) -> Array:
    """L with matrix = L L'. For a singular matrix it has fewer columns than rows."""
    return _pivoted(matrix)[0] if matrix.ndim == 2 else _cholesky(matrix)


def _cholesky(matrix: Array) -> Array:
    if matrix.ndim == 2:
        factor, failed = scipy.linalg.lapack.dpotrf(matrix.T, lower=1)
        if not failed:
            return factor
    try:
        return np.linalg.cholesky(matrix)
    except np.linalg.LinAlgError:
        raise ValueError(_SINGULAR) from None


def _definite(name: str, matrices: Array, first: int = 0, singular: bool = False) -> Array:
    """The matrices, if they are symmetric and positive definite. With `singular`, semidefinite will do."""
    matrices = _float(matrices)
    if not np.vdot(matrices, matrices) < np.inf:
        _check(name, matrices, first, 3)
    mirror = _transposed(matrices)
    if np.count_nonzero(matrices != mirror):
        scale = np.sqrt(abs(_diagonal(matrices)))
        good = abs(matrices - mirror) <= 1e-6 * _outer(scale, scale)
        if not good.all():
            _refuse(name, matrices, good, first, 3, "equal to its mirror image,", mirror)
        matrices = _symmetric(matrices)
    try:
        _cholesky(matrices)
    except ValueError:
        scale = np.sqrt(abs(_diagonal(matrices))) + 1e-150
        least = np.linalg.eigvalsh(matrices / _outer(scale, scale))[..., 0]
        if not singular or least < -1e-10 * len(matrices):
            index = np.unravel_index(np.argmax(least <= max(least.min(), 0)), least.shape)
            raise ValueError(f"{_entry(name, map(int, index), first)} is not positive definite") from None
    return matrices


def _matrix(name: str, value: Array, size: int, rows: int | None = None, singular: bool = False) -> Array:
    array = _array(name, value)
    if array.shape[-2:] != (size, size) or array.ndim > 2 + (rows == -1):
        raise ValueError(f"{name} has shape {array.shape}, but must be one matrix of shape ({size}, {size})")
    return array if hasattr(array, "inverse") else _definite(name, array, 0, singular)


def _solve(matrix: Array, right: Array) -> Array:
    """matrix^-1 right, for a matrix on the right."""
    if matrix.ndim == right.ndim == 2 and (matrix == matrix.T).all():
        _, solution, failed = scipy.linalg.lapack.dposv(matrix.T, right, lower=1)
        if not failed:
            return solution
    try:
        return np.linalg.solve(matrix, right)
    except np.linalg.LinAlgError:
        raise ValueError("this formula needs an invertible matrix, and got a singular one") from None


def _solve_vector(matrix: Array, vector: Array) -> Array:
    if matrix.ndim > 2:
        return _solve(matrix, vector[..., None])[..., 0]
    return _solve(matrix, vector.reshape(-1, len(matrix)).T).T.reshape(vector.shape)


def _determinant(matrix: Array) -> Array:
    return np.linalg.det(matrix)[..., None]


def _log_abs_det(matrix: Array) -> Array:
    return np.linalg.slogdet(matrix)[1][..., None]
