"""Laws of whole vectors and matrices. Their summaries are entry by entry."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy

from workbench.codegen.support.continuous_laws import _Beta, _log_gamma_draws, _Normal
from workbench.codegen.support.coordinate_sums import _others, _sum
from workbench.codegen.support.count_laws import _Binomial
from workbench.codegen.support.enumerated_laws import _cells_of, _normalised, _search
from workbench.codegen.support.inputs import Array, _float
from workbench.codegen.support.law_interface import _LARGEST, _TINY, _Law
from workbench.codegen.support.linear_algebra import (
    _apply,
    _cholesky,
    _diagonal,
    _outer,
    _root,
    _symmetric,
    _transposed,
)
from workbench.codegen.support.outputs import _integers
from workbench.codegen.support.quantiles import _Level


class _ByMarginals(_Law):
    """A law of a vector whose summaries are those of `marginal`, a law of each of its entries."""

    def marginal(self) -> _Law:
        raise NotImplementedError

    def mean(self) -> Array:
        return self.marginal().mean()

    def variance(self) -> Array:
        return self.marginal().variance()

    def quantile(self, level: _Level) -> Array:
        return self.marginal().quantile(level)


class _Dirichlet(_ByMarginals):
    """Parameter: the weights."""

    def marginal(self) -> _Law:
        return _Beta(self.parameters[0], _others(self.parameters[0]))

    def quantile(self, level: _Level) -> Array:
        a, b = self.marginal().parameters
        null, certain = a <= _TINY, b < 1e-300
        shares = _Beta(np.where(null | certain, 1, a), np.where(null | certain, 1, b)).quantile(level)
        return np.where(null, 0, np.where(certain, 1, shares))

    def frozen(self, shape: tuple[int, ...], loc: Array = 0.0, scale: Array = 1.0) -> Any:
        return scipy.stats.dirichlet(self.parameters[0])

    def log_sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        logs = _log_gamma_draws(rng, self.parameters[0], shape)
        logs -= logs.max(-1, keepdims=True)
        return logs - np.log(_sum(np.exp(logs)))


class _Multinomial(_ByMarginals):
    """Parameters: the total, and weights in proportion to the probabilities."""

    def marginal(self) -> _Law:
        total, weights = self.parameters
        return _Binomial(total, np.log(weights) - np.log(_others(weights)))

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        total, weights = self.parameters
        weights = np.broadcast_to(weights, shape)
        trials = _integers("the number of trials", np.broadcast_to(total, shape)[..., 0])
        return _float(rng.multinomial(trials, weights / _sum(weights)))


def _at_each_label(kernel: Callable[[Array], Array], size: int) -> Array:
    """A log kernel at each vector with a single 1, along the last axis."""
    return np.concatenate([kernel(_float(np.arange(size) == label)) + np.zeros(1) for label in range(size)], -1)


class _Categorical(_ByMarginals):
    """A vector with a single 1. Parameter: the log weight of each place for it."""

    def _probabilities(self) -> Array:
        return _normalised(np.moveaxis(self.parameters[0][..., None], -2, 0))

    def marginal(self) -> _Law:
        return _Multinomial(1, self._probabilities()[:, 0]).marginal()

    def labels(self, rng: np.random.Generator, leading: tuple[int, ...]) -> Array:
        """Draws of the place of the 1, from 0."""
        cumulative = self._probabilities().cumsum(0)
        return _search(cumulative / cumulative[-1], 1 - rng.random((*leading, 1)), _cells_of(cumulative))[..., 0]

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        return _float(self.labels(rng, shape[:-1])[..., None] == np.arange(shape[-1]))


class _MultivariateNormal(_ByMarginals):
    """The covariance is a factor times a matrix. A drawn factor is kept apart, so that one root serves all draws."""

    def __init__(self, mean: Array, matrix: Array, factor: Array = 1.0) -> None:
        super().__init__(mean, matrix, factor)

    def marginal(self) -> _Law:
        mean, matrix, factor = self.parameters
        return _Normal(mean, factor * np.maximum(_diagonal(matrix), 0))

    def frozen(self, shape: tuple[int, ...], loc: Array = 0.0, scale: Array = 1.0) -> Any:
        """Given the matrix, SciPy drops each direction whose variance is below 2e-10 of the largest."""
        mean, matrix, factor = self.parameters
        covariance = factor * matrix
        if _root(covariance).shape == covariance.shape:
            covariance = scipy.stats.Covariance.from_cholesky(_cholesky(covariance))
        return scipy.stats.multivariate_normal(np.broadcast_to(mean, shape), covariance, allow_singular=True)

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        mean, matrix, factor = self.parameters
        root = _root(matrix)
        deviations = _apply(root, rng.standard_normal((*shape[:-1], root.shape[-1])))
        return mean + np.sqrt(np.minimum(factor, _LARGEST)) * deviations


def _bartlett(rng: np.random.Generator, freedom: Array, shape: tuple[int, ...]) -> Array:
    """Triangular factors of Wishart draws with unit scale. Their inverses' squares stay within the floats."""
    size = shape[-1]
    roots = np.sqrt(np.maximum(rng.chisquare(freedom - np.arange(size), shape[:-1]), 1e-270))
    return np.tril(rng.standard_normal(shape), -1) + roots[..., None] * np.eye(size)


def _definite_square(root: Array) -> Array:
    """root root', with its diagonal rounded up, so that the matrix is positive definite in floats too."""
    size = root.shape[-1]
    return _symmetric(root @ _transposed(root)) * (1 + size * (size + 1) * 2.0**-52 * np.eye(size))


class _Wishart(_Law):
    """Parameters: degrees of freedom, scale matrix."""

    def frozen(self, shape: tuple[int, ...], loc: Array = 0.0, scale: Array = 1.0) -> Any:
        return scipy.stats.wishart(np.asarray(self.parameters[0]).item(), self.parameters[1])

    def mean(self) -> Array:
        return self.parameters[0] * self.parameters[1]

    def variance(self) -> Array:
        freedom, scale = self.parameters
        return freedom * (scale**2 + _outer(_diagonal(scale), _diagonal(scale)))

    def quantile(self, level: _Level) -> Array:
        return np.nan

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        return _definite_square(_cholesky(self.parameters[1]) @ _bartlett(rng, self.parameters[0], shape))


class _InverseWishart(_Law):
    """Parameters: degrees of freedom, scale matrix."""

    def frozen(self, shape: tuple[int, ...], loc: Array = 0.0, scale: Array = 1.0) -> Any:
        return scipy.stats.invwishart(np.asarray(self.parameters[0]).item(), self.parameters[1])

    def mean(self) -> Array:
        """Where the diagonal's means are infinite, the others are undefined."""
        freedom, scale = self.parameters
        spare = freedom - len(scale)
        return np.where(spare > 1, scale / (spare - 1), np.where(np.eye(len(scale)), np.inf, np.nan))

    def variance(self) -> Array:
        freedom, scale = self.parameters
        spare = _float(freedom) - len(scale)
        mean = scale / (spare - 1)
        top = (spare + 1) * mean**2 + (spare - 1) * _outer(_diagonal(mean), _diagonal(mean))
        return np.where(spare > 3, top / spare / (spare - 3), np.inf)

    def quantile(self, level: _Level) -> Array:
        return np.nan

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        """The solve is with an upper triangular matrix, for which it exchanges no rows."""
        triangle = _bartlett(rng, self.parameters[0], shape)[..., ::-1, ::-1]
        return _definite_square(_transposed(np.linalg.solve(triangle, _transposed(_cholesky(self.parameters[1])))))
