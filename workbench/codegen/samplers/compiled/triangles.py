"""Positive definite matrices by their lower Cholesky factors. Each routine works in place, and allocates nothing."""

import numpy as np
from numpy.random import Generator

from workbench.codegen.samplers.compiled.compiling import _compiled, _inlined
from workbench.codegen.samplers.compiled.scalar_draws import _gamma


@_compiled
def _factorise(matrix: np.ndarray) -> None:
    """Replace the lower triangle with the factor. A matrix that is not positive definite gives NaN."""
    for i in range(len(matrix)):
        for j in range(i + 1):
            rest = matrix[i, j]
            for k in range(j):
                rest -= matrix[i, k] * matrix[j, k]
            matrix[i, j] = np.sqrt(rest) if i == j else rest / matrix[j, j]


@_compiled
def _add_square(factor: np.ndarray, weight: float, vector: np.ndarray) -> bool:
    """Change the factor of A into that of A + weight * vector vector'. False if that has lost too many digits."""
    for j in range(len(vector)):
        old, ratio = factor[j, j], vector[j] / factor[j, j]
        growth = 1 + weight * ratio * ratio
        if not growth > 1e-4:
            return False
        root = np.sqrt(growth)
        factor[j, j], gain = old * root, weight * ratio / root
        for i in range(j + 1, len(vector)):
            vector[i] -= ratio * factor[i, j]
            factor[i, j] = root * factor[i, j] + gain * vector[i]
        weight /= growth
    return True


@_inlined
def _add_lower(matrix: np.ndarray, vector: np.ndarray) -> None:
    """Add vector vector' to the lower triangle."""
    for i in range(len(vector)):
        entry = vector[i]
        for j in range(i + 1):
            matrix[i, j] += entry * vector[j]


@_compiled
def _mirror(matrix: np.ndarray) -> None:
    for i in range(len(matrix)):
        for j in range(i):
            matrix[j, i] = matrix[i, j]


@_compiled
def _log_det(factor: np.ndarray) -> float:
    total = 0.0
    for i in range(len(factor)):
        total += np.log(factor[i, i])
    return 2 * total


@_inlined
def _whiten(factor: np.ndarray, vector: np.ndarray) -> float:
    """Replace v with L^-1 v, and return its squared length, which is v' A^-1 v."""
    total = 0.0
    for i in range(len(vector)):
        rest = vector[i]
        for j in range(i):
            rest -= factor[i, j] * vector[j]
        vector[i] = rest = rest * (1 / factor[i, i])  # so that the division need not wait for the sum
        total += rest * rest
    return total


@_compiled
def _solve_transposed(factor: np.ndarray, vector: np.ndarray) -> None:
    for i in range(len(vector) - 1, -1, -1):
        vector[i] /= factor[i, i]
        for j in range(i):
            vector[j] -= factor[i, j] * vector[i]


@_compiled
def _invert(factor: np.ndarray, inverse: np.ndarray) -> None:
    for i in range(len(factor)):
        for j in range(len(factor)):
            inverse[i, j] = i == j
        _whiten(factor, inverse[i])
        _solve_transposed(factor, inverse[i])


@_compiled
def _normal_vector(rng: Generator, precision: np.ndarray, vector: np.ndarray) -> None:
    """Replace h with a draw from the kernel exp(h'x - x'Qx/2)."""
    _factorise(precision)
    _whiten(precision, vector)
    for i in range(len(vector)):
        vector[i] += rng.standard_normal()
    _solve_transposed(precision, vector)


@_compiled
def _normal_band(rng: Generator, band: np.ndarray, vector: np.ndarray) -> None:
    """The same for a banded precision, with Q[i, i - lag] in band[i, lag]. Its cost is linear in the length."""
    size, width = band.shape
    for i in range(size):
        first = max(i - width + 1, 0)
        for j in range(first, i + 1):
            rest = band[i, i - j]
            for k in range(first, j):
                rest -= band[i, i - k] * band[j, j - k]
            band[i, i - j] = np.sqrt(rest) if i == j else rest / band[j, 0]
        for j in range(first, i):
            vector[i] -= band[i, i - j] * vector[j]
        vector[i] /= band[i, 0]
    for i in range(size):
        vector[i] += rng.standard_normal()
    for i in range(size - 1, -1, -1):
        vector[i] /= band[i, 0]
        for j in range(max(i - width + 1, 0), i):
            vector[j] -= band[i, i - j] * vector[i]


@_compiled
def _wishart(rng: Generator, degrees: float, matrix: np.ndarray, is_inverse: bool) -> None:
    """Replace S with a draw X of the Wishart law with the kernel exp(-tr(S X)/2), or with the inverse of one.

    With S = L L' and Bartlett's triangle A, X = R'R for R = A' L^-1, and its inverse is R'R for R = A^-1 L'.
    """
    size = len(matrix)
    _factorise(matrix)
    bartlett, rows = np.zeros((size, size)), np.zeros((size, size))
    for i in range(size):
        bartlett[i, i] = np.sqrt(_gamma(rng, (degrees - i) / 2, 0.5))
        for j in range(i):
            bartlett[i, j] = rng.standard_normal()
    for i in range(size):
        for j in range(size):
            rows[i, j] = (matrix[i, j] if j <= i else 0.0) if is_inverse else bartlett[j, i]
        if is_inverse:
            _whiten(bartlett, rows[i])
        else:
            _solve_transposed(matrix, rows[i])
    for i in range(size):
        for j in range(size):
            matrix[i, j] = 0.0
            for k in range(size):
                matrix[i, j] += rows[i, k] * rows[j, k] if is_inverse else rows[k, i] * rows[k, j]
