"""A Gaussian process whose noise is so far below its prior variance that a Cholesky factor alone loses digits.

What the factor misses is found with matrix products that do not round (Ozaki, Ogita, Oishi and Rump, 2012), and
each answer is corrected by its residual. The covariance's values are then taken as exactly as they were given.
"""

from collections.abc import Callable

import numpy as np
import scipy

Product = Callable[[np.ndarray, np.ndarray], np.ndarray]

NOT_DEFINITE = (
    "covariance plus noise is not positive definite at these sites: the function is no covariance, "
    "or the noise is below the rounding error of a singular one"
)


def _leading(rows: np.ndarray) -> np.ndarray:
    """Each row on a grid so coarse that the inner product of two such rows is exact."""
    bits = (52 - rows.shape[1].bit_length()) // 2
    exponents = np.frexp(abs(rows).max(1, keepdims=True))[1] - bits
    return np.ldexp(np.rint(np.ldexp(rows, -exponents)), exponents)


def _less_products(total: np.ndarray, left: np.ndarray, right: np.ndarray, product: Product = np.inner) -> np.ndarray:
    """The total less the inner products of left's rows and right's, as if floats had about 28 digits."""
    left_1, right_1 = _leading(left), _leading(right)
    left_rest, right_rest = left - left_1, right - right_1
    left_2, right_2 = _leading(left_rest), _leading(right_rest)
    lost = -product(left_1, right_rest - right_2) - product(left_rest - left_2, right_1)
    lost -= product(left_rest, right_rest)
    for pair in (left_1, right_1), (left_1, right_2), (left_2, right_1):
        part = -product(*pair)
        rounded = total + part
        taken = rounded - total
        total, lost = rounded, lost + (total - (rounded - taken)) + (part - taken)  # Knuth's exact sum
    return total + lost


def _paired(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", left, right)


class ExactRegression:
    """`gaps` are the readings less their prior mean, and `factor` is the rounded one of covariance plus noise.

    The methods take `cross`, the prior covariance with the readings, which has a row for each site asked about.
    """

    def __init__(self, covariance: np.ndarray, noise: np.ndarray, gaps: np.ndarray, factor: np.ndarray) -> None:
        self.covariance, self.noise, self.gaps = np.tril(covariance) + np.tril(covariance, -1).T, noise, gaps
        missed = _less_products(self.covariance, factor, factor) + np.diag(noise)
        for _ in range(2):
            missed = scipy.linalg.solve_triangular(factor, missed.T, lower=True)
        correction, failed = scipy.linalg.lapack.dpotrf(np.eye(len(noise)) + missed, lower=1)
        if failed:
            raise ValueError(NOT_DEFINITE)
        self.factors = factor, correction  # their product is the true factor
        self.white = self._whitened(gaps)

    @property
    def log_density(self) -> float:
        volume = sum(np.log(factor.diagonal()).sum() for factor in self.factors)
        return float(-self.white @ self.white / 2 - volume - len(self.white) * np.log(2 * np.pi) / 2)

    def _whitened(self, rows: np.ndarray) -> np.ndarray:
        for factor in self.factors:
            rows = scipy.linalg.solve_triangular(factor, rows.T, lower=True).T
        return rows

    def _weights(self, cross: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The readings' rounded weights in each prediction, and the part of `cross` that those leave unexplained."""
        weights = self._whitened(cross)
        for factor in reversed(self.factors):
            weights = scipy.linalg.solve_triangular(factor, weights.T, lower=True, trans="T").T
        return weights, _less_products(cross, weights, self.covariance) - weights * self.noise

    def given(self, cross: np.ndarray, prior: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What the readings add to the mean, and what they leave of the prior variances or covariance matrix."""
        product: Product = _paired if prior.ndim == 1 else np.inner
        weights, residuals = self._weights(cross)
        white = self._whitened(residuals)
        spread = _less_products(prior, weights, cross, product) - product(residuals, weights) - product(white, white)
        return weights @ self.gaps + white @ self.white, (spread + spread.T) / 2
