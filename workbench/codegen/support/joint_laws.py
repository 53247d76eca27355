"""Laws of whole vectors and matrices. Their summaries are entry by entry."""

from typing import Any

import numpy as np
import scipy

from workbench.codegen.support.continuous_laws import _TINY, _Beta, _Law, _log_gamma_draws
from workbench.codegen.support.coordinate_sums import _sum
from workbench.codegen.support.inputs import Array, _float
from workbench.codegen.support.linear_algebra import (
    _apply,
    _cholesky,
    _diagonal,
    _outer,
    _root,
    _symmetric,
    _transposed,
)
from workbench.codegen.support.numerical_laws import _Enumerated
from workbench.codegen.support.outputs import _integers


class _Dirichlet(_Law):
    """Parameter: the weights."""

    def _ask(self, method: str, *arguments: Any) -> Array:
        a = self.parameters[0]
        before, after = np.cumsum(np.r_[0, a[:-1]]), np.cumsum(np.r_[0, a[:0:-1]])[::-1]
        share = _Beta(a, np.maximum(before + after, _TINY))
        if method == "ppf":
            return np.where(a <= _TINY, 0, np.where(before + after < 1e-300, 1, share.quantile(*arguments)))
        return share.mean() if method == "mean" else share.variance()

    def frozen(self, shape: tuple[int, ...], loc: Array = 0.0, scale: Array = 1.0) -> Any:
        return scipy.stats.dirichlet(self.parameters[0])

    def log_sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        logs = _log_gamma_draws(rng, self.parameters[0], shape)
        logs -= logs.max(-1, keepdims=True)
        return logs - np.log(_sum(np.exp(logs)))


class _Multinomial(_Law):
    """Parameters: the total, and weights in proportion to the probabilities."""

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        total, weights = self.parameters
        weights = np.broadcast_to(weights, shape)
        trials = _integers("the number of trials", np.broadcast_to(total, shape)[..., 0])
        return _float(rng.multinomial(trials, weights / _sum(weights)))

    def _ask(self, method: str, *arguments: Any) -> Array:
        total, weights = self.parameters
        return getattr(scipy.stats.binom, method)(*arguments, total, weights / _sum(weights))


class _Categorical(_Law):
    """A vector with a single 1. Parameters: the log kernel of such vectors, and their size."""

    def _labels(self) -> Any:
        kernel, size = self.parameters
        return _Enumerated(lambda label: kernel(_float(label == np.arange(size))), 0, size - 1)

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        return _float(self._labels().sample(rng, (*shape[:-1], 1)) == np.arange(shape[-1]))

    def _ask(self, method: str, *arguments: Any) -> Array:
        return getattr(scipy.stats.bernoulli, method)(*arguments, self._labels()._weighted()[1][:, 0])


class _MultivariateNormal(_Law):
    """Parameters: mean, covariance."""

    def _ask(self, method: str, *arguments: Any) -> Array:
        mean, variance = self.parameters[0], np.maximum(_diagonal(self.parameters[1]), 0)
        if method == "ppf":
            return mean + np.sqrt(variance) * scipy.special.ndtri(*arguments)
        return mean if method == "mean" else variance

    def frozen(self, shape: tuple[int, ...], loc: Array = 0.0, scale: Array = 1.0) -> Any:
        """Given the matrix, SciPy drops each direction whose variance is below 2e-10 of the largest."""
        mean, covariance = self.parameters
        if _root(covariance).shape == covariance.shape:
            covariance = scipy.stats.Covariance.from_cholesky(_cholesky(covariance))
        return scipy.stats.multivariate_normal(np.broadcast_to(mean, shape), covariance, allow_singular=True)

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        root = _root(self.parameters[1])
        return self.parameters[0] + _apply(root, rng.standard_normal((*shape[:-1], root.shape[-1])))


def _bartlett(rng: Any, freedom: Array, shape: tuple[int, ...]) -> Array:
    """Triangular factors of Wishart draws with unit scale."""
    size = shape[-1]
    roots = np.sqrt(np.maximum(rng.chisquare(freedom - np.arange(size), shape[:-1]), _TINY))
    return np.tril(rng.standard_normal(shape), -1) + roots[..., None] * np.eye(size)


class _Wishart(_Law):
    """Parameters: degrees of freedom, scale matrix."""

    def frozen(self, shape: tuple[int, ...], loc: Array = 0.0, scale: Array = 1.0) -> Any:
        return scipy.stats.wishart(np.asarray(self.parameters[0]).item(), self.parameters[1])

    def _ask(self, method: str, *arguments: Any) -> Array:
        if method == "ppf":
            return np.nan
        freedom, scale = self.parameters
        return freedom * (scale if method == "mean" else scale**2 + _outer(_diagonal(scale), _diagonal(scale)))

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        root = _cholesky(self.parameters[1]) @ _bartlett(rng, self.parameters[0], shape)
        return _symmetric(root @ _transposed(root))


class _InverseWishart(_Law):
    """Parameters: degrees of freedom, scale matrix."""

    def frozen(self, shape: tuple[int, ...], loc: Array = 0.0, scale: Array = 1.0) -> Any:
        return scipy.stats.invwishart(np.asarray(self.parameters[0]).item(), self.parameters[1])

    def _ask(self, method: str, *arguments: Any) -> Array:
        scale = self.parameters[1]
        spare = self.parameters[0] - len(scale)
        if method != "var":
            return np.where(spare > 1, scale / (spare - 1), np.inf) if method == "mean" else np.nan
        top = (spare + 1) * scale**2 + (spare - 1) * _outer(_diagonal(scale), _diagonal(scale))
        return np.where(spare > 3, top / (spare * (spare - 1) ** 2 * (spare - 3)), np.inf)

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        root = np.linalg.solve(_bartlett(rng, self.parameters[0], shape), _transposed(_cholesky(self.parameters[1])))
        return _symmetric(_transposed(root) @ root)
