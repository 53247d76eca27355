"""The log evidence of a Gaussian process and its gradient (Rasmussen and Williams, 2006, equation 5.9).

With C the covariance of the readings and w = C⁻¹(readings - mean), a change dC adds tr((w wᵀ - C⁻¹) dC) / 2. So one
factorisation serves all parameters. A scikit-learn kernel gives its own dC; other functions give it by differences.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import scipy

from workbench.runtime.fitting.maximising import differences
from workbench.runtime.fitting.process_parameters import Parameters
from workbench.runtime.kept_data import is_text
from workbench.runtime.site_functions import as_features, is_sklearn_kernel, matrix_at


class Pooled(NamedTuple):
    """All readings as one for each site."""

    sites: np.ndarray
    residuals: np.ndarray  # from the prior mean
    noise: np.ndarray  # their variances, beyond the kernel's value at one set of sites
    set_aside: float  # what pooling took out of the log evidence


class NormalEvidence:
    """`pooled` gives the readings under a process's functions, of which `name` is the covariance."""

    def __init__(
        self, parameters: Parameters, name: str, pooled: Callable[[dict[str, Any]], Pooled], has_repeats: bool
    ) -> None:
        self.name, self.pooled, self.functions = name, pooled, parameters.at(dict)
        self.is_fitted, is_sklearn = name in parameters.names, is_sklearn_kernel(parameters.given[name])
        self.derived = parameters.chart.slices[name] if self.is_fitted and is_sklearn else None
        # Without repeated sites, a kernel's white noise stays within the kernel, and the readings do not depend on it.
        self.fixed = pooled(dict(parameters.given)) if parameters.names == [name] and not has_repeats else None

    def _factored(self, covariance: np.ndarray, pool: Pooled) -> tuple[float, np.ndarray, np.ndarray]:
        """The log evidence, the Cholesky factor and w. The covariance is overwritten."""
        covariance.flat[:: len(covariance) + 1] += pool.noise
        factor, failed = scipy.linalg.lapack.dpotrf(covariance.T, lower=1, overwrite_a=1)
        if failed:
            raise ValueError("covariance plus noise is not positive definite")
        weights = scipy.linalg.lapack.dpotrs(factor, pool.residuals, lower=1)[0]
        log_volume = np.log(factor.diagonal()).sum() + len(weights) * np.log(2 * np.pi) / 2
        return float(pool.set_aside - pool.residuals @ weights / 2 - log_volume), factor, weights

    def value(self, at: np.ndarray) -> float:
        functions = self.functions(at)
        pool = self.fixed or self.pooled(functions)
        return self._factored(matrix_at(self.name, functions[self.name], pool.sites).copy(), pool)[0]

    def with_slopes(self, at: np.ndarray, scales: np.ndarray) -> tuple[float, np.ndarray]:
        functions = self.functions(at)
        pool, kernel = self.fixed or self.pooled(functions), functions[self.name]
        if self.derived:
            covariance, changes = kernel(
                as_features(pool.sites if is_text(pool.sites) else pool.sites * 1.0), eval_gradient=True
            )
        else:
            covariance = matrix_at(self.name, kernel, pool.sites)
        value, factor, weights = self._factored(np.array(covariance, float), pool)
        # The derivative in C, folded onto one triangle, as dC is symmetric.
        inverse = scipy.linalg.lapack.dpotri(factor, lower=1, overwrite_c=1)[0]
        pull = scipy.linalg.blas.dsyr(-1.0, weights, lower=1, a=inverse, overwrite_a=1).T
        pull *= -1
        pull.flat[:: len(pull) + 1] /= 2

        def linearised(at: np.ndarray) -> float:
            functions = self.functions(at)
            moved = self.fixed or self.pooled(functions)
            total = moved.set_aside - weights @ moved.residuals + pull.diagonal() @ moved.noise
            if self.is_fitted and not self.derived:
                total += np.vdot(pull, matrix_at(self.name, functions[self.name], moved.sites) - covariance)
            return float(total)

        slopes = np.zeros(len(at)) if self.fixed and self.derived else differences(linearised, at, 1e-5 * scales)
        if self.derived:
            slopes[self.derived] += pull.ravel() @ changes.reshape(pull.size, -1)
        return value, slopes
