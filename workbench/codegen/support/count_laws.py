"""The Poisson, negative binomial and binomial laws. A probability is given by a log, which keeps its complement too."""

import numpy as np
import scipy

from workbench.codegen.support.inputs import Array, _float
from workbench.codegen.support.law_interface import _Family, _Law
from workbench.codegen.support.log_tails import _log_beta_tails, _log_gamma_tails
from workbench.codegen.support.outputs import _integers
from workbench.codegen.support.quantiles import _count_quantile, _Level

_VAST = 1e9  # of a variance: beyond it NumPy's counts spread too widely, or are refused


def _nearly_normal(z: Array, mean: Array, variance: Array, skew: Array) -> Array:
    """Counts from normal draws, by Cornish and Fisher. `skew` is the third cumulant over the second."""
    return np.rint(mean + np.sqrt(variance) * z + skew * (z**2 - 1) / 6)


def _poisson_draws(rng: np.random.Generator, mean: Array, shape: tuple[int, ...]) -> Array:
    mean = np.broadcast_to(mean, shape)
    vast = ~(mean < _VAST)
    draws = _float(rng.poisson(np.where(vast, 0, mean)))
    draws[vast] = _nearly_normal(rng.standard_normal(np.count_nonzero(vast)), mean[vast], mean[vast], 1)
    return draws


class _Poisson(_Law):
    """Parameter: the mean."""

    def scipy(self) -> _Family:
        return _Family("poisson", self.parameters, 0.0, None)

    def mean(self) -> Array:
        return self.parameters[0]

    variance = mean

    def quantile(self, level: _Level) -> Array:
        mean = self.mean()
        return _count_quantile(lambda k: _log_gamma_tails(k + 1, mean)[::-1], level, mean, mean)

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        return _poisson_draws(rng, self.mean(), shape)


class _NegativeBinomial(_Law):
    """Consecutive terms are in the ratio q (y + r)/(y + 1). Parameters: r, log q."""

    def _chances(self) -> tuple[Array, Array]:
        return np.exp(self.parameters[1]), -np.expm1(self.parameters[1])

    def scipy(self) -> _Family:
        return _Family("nbinom", (self.parameters[0], self._chances()[1]), 0.0, None)

    def mean(self) -> Array:
        q, rest = self._chances()
        return self.parameters[0] * q / rest

    def variance(self) -> Array:
        return self.mean() / self._chances()[1]

    def quantile(self, level: _Level) -> Array:
        r, (q, rest) = self.parameters[0], self._chances()
        return _count_quantile(lambda k: _log_beta_tails(r, k + 1, rest, q), level, self.mean(), self.variance())

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        q, rest = self._chances()
        return _poisson_draws(rng, rng.standard_gamma(self.parameters[0], shape) * q / rest, shape)


class _Binomial(_Law):
    """Parameters: trials, the log odds of a success."""

    def _chances(self) -> tuple[Array, Array]:
        return scipy.special.expit(self.parameters[1]), scipy.special.expit(-self.parameters[1])

    def mirrored(self) -> _Law:
        """The law of the failures."""
        return _Binomial(self.parameters[0], -self.parameters[1])

    def scipy(self) -> _Family:
        return _Family("binom", (self.parameters[0], self._chances()[0]), 0.0, None)

    def mean(self) -> Array:
        return self.parameters[0] * self._chances()[0]

    def variance(self) -> Array:
        return self.mean() * self._chances()[1]

    def quantile(self, level: _Level) -> Array:
        trials, (p, rest) = self.parameters[0], self._chances()

        def log_tails(k: Array) -> tuple[Array, Array]:
            below, above = _log_beta_tails(np.maximum(trials - k, 1), k + 1, rest, p)
            return np.where(k < trials, below, 0), np.where(k < trials, above, -np.inf)

        return _count_quantile(log_tails, level, self.mean(), self.variance())

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        """The rarer outcome is counted. Among so many trials that NumPy errs, it is Poisson or else nearly normal."""
        trials, (p, rest) = self.parameters[0], self._chances()
        rarer = np.minimum(p, rest)
        mean, many = trials * rarer, trials > 1e15
        draws = _float(rng.binomial(_integers("the number of trials", np.where(many, 0, trials)), rarer, shape))
        if np.any(many):
            normal = _nearly_normal(rng.standard_normal(shape), mean, mean * (1 - rarer), 1 - 2 * rarer)
            draws = np.where(many, np.where(mean < _VAST, _poisson_draws(rng, mean, shape), normal), draws)
        return np.where(p > rest, trials - draws, draws)
