"""Continuous laws of one coordinate, in closed form. An infinite moment is inf, and one that is undefined is NaN."""

import functools

import numpy as np
import scipy

from workbench.codegen.support.gamma_ratios import _log_rising
from workbench.codegen.support.inputs import Array, _float
from workbench.codegen.support.law_interface import _LARGEST, _TINY, _Family, _inside, _Law
from workbench.codegen.support.log_space import _log_expm1, _times
from workbench.codegen.support.quantiles import _Level, _log_gamma_quantile, _logit_beta_quantile


def _log_gamma_draws(rng: np.random.Generator, a: Array, shape: tuple[int, ...]) -> Array:
    """Logs of gamma draws, which stay exact where the draws themselves underflow."""
    return np.log(rng.standard_gamma(a + 1, shape)) - rng.standard_exponential(shape) / a


class _Normal(_Law):
    """Parameters: mean, variance."""

    def scipy(self) -> _Family:
        return _Family("norm", (), self.parameters[0], np.sqrt(self.parameters[1]))

    def mean(self) -> Array:
        return self.parameters[0]

    def variance(self) -> Array:
        return self.parameters[1]

    def quantile(self, level: _Level) -> Array:
        return self.parameters[0] + np.sqrt(self.parameters[1]) * level.normal()

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        """A variance that was itself drawn may have overflowed. It then counts as the largest float."""
        mean, variance = self.parameters
        return mean + np.sqrt(np.minimum(variance, _LARGEST)) * rng.standard_normal(shape)


class _Student(_Law):
    """A normal law with variance factor * y, where 1/y is Gamma(a, rate). Parameters: mean, factor, a, rate."""

    def scipy(self) -> _Family:
        mean, factor, a, rate = self.parameters
        return _Family("t", (2 * a,), mean, np.sqrt(factor * rate / a), self.standard)

    @staticmethod
    def standard(freedom: Array) -> _Law:
        return _Student(0.0, 1.0, freedom / 2, freedom / 2)

    def mean(self) -> Array:
        mean, factor, a, _ = self.parameters
        return np.where((a > 0.5) | (factor == 0), mean, np.nan)

    def variance(self) -> Array:
        _, factor, a, rate = self.parameters
        return _times(factor, np.where(a > 1, rate / (_float(a) - 1), np.where(a > 0.5, np.inf, np.nan)))

    def quantile(self, level: _Level) -> Array:
        """The squared distance from the mean is 2 factor rate times the odds of a Beta(1/2, a) variable."""
        mean, factor, a, rate = self.parameters
        log_odds = _logit_beta_quantile(0.5, a, _Level(1 - 2 * level.tail, 2 * level.tail))
        distance = np.exp((log_odds + np.log(2 * factor) + np.log(rate)) / 2)
        return mean - distance if level.is_lower else mean + distance


class _LogNormal(_Law):
    """Parameters: mean and variance of the log."""

    ends = (0, np.inf)

    def scipy(self) -> _Family:
        return _Family("lognorm", (np.sqrt(self.parameters[1]),), 0.0, np.exp(self.parameters[0]))

    def mean(self) -> Array:
        return np.exp(self.parameters[0] + self.parameters[1] / 2)

    def variance(self) -> Array:
        return np.exp(2 * self.parameters[0] + self.parameters[1] + _log_expm1(self.parameters[1]))

    def quantile(self, level: _Level) -> Array:
        return np.exp(_Normal(*self.parameters).quantile(level))

    def log_sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        return _Normal(*self.parameters).sample(rng, shape)


class _Gamma(_Law):
    """y**power is Gamma(a, rate). Parameters: a, rate, power."""

    ends = (0, np.inf)

    def scipy(self) -> _Family:
        a, rate, power = self.parameters
        if np.all(power == 1):
            return _Family("gamma", (a,), 0.0, 1 / rate, self.standard)
        if np.all(power == -1):
            return _Family("invgamma", (a,), 0.0, rate, functools.partial(self.standard, power=-1))
        return _Family("gengamma", (a, power), 0.0, rate ** (-1 / power), self.standard)

    @staticmethod
    def standard(a: Array, power: Array = 1) -> _Law:
        return _Gamma(a, 1.0, power)

    def _log_of_mean(self) -> Array:
        a, rate, power = map(_float, self.parameters)
        return _log_rising(a, 1 / power) - np.log(rate) / power

    def mean(self) -> Array:
        a, rate, power = map(_float, self.parameters)
        if np.all(abs(power) == 1):
            return np.where(power > 0, a / rate, np.where(a > 1, rate / (a - 1), np.inf))
        return np.where(a + 1 / power > 0, np.exp(self._log_of_mean()), np.inf)

    def variance(self) -> Array:
        """E y^2 / (E y)^2 is the exponential of a second difference of log Gamma, which for small steps is a series."""
        a, rate, power = map(_float, self.parameters)
        if np.all(abs(power) == 1):
            return np.where(power > 0, a / rate / rate, np.where(a > 2, (rate / (a - 1)) ** 2 / (a - 2), np.inf))
        step = 1 / power
        series = sum(step ** (2 * k) / k * scipy.special.zeta(2 * k, a + step) for k in range(1, 7))
        difference = np.where(a > 10 * abs(step), series, _log_rising(a + step, step) - _log_rising(a, step))
        return np.where(a + 2 * step > 0, np.exp(2 * self._log_of_mean() + _log_expm1(difference)), np.inf)

    def log_sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        a, rate, power = self.parameters
        return (_log_gamma_draws(rng, a, shape) - np.log(rate)) / power

    def log_moments(self) -> tuple[Array, Array]:
        """The mean and the variance of log y."""
        a, rate, power = self.parameters
        return (scipy.special.digamma(a) - np.log(rate)) / power, scipy.special.zeta(2, a) / power**2

    def log_quantile(self, level: _Level) -> Array:
        a, rate, power = self.parameters
        rising = _log_gamma_quantile(a, level) if np.any(power > 0) else np.nan
        falling = _log_gamma_quantile(a, level.mirrored()) if np.any(power < 0) else np.nan
        return (np.where(power > 0, rising, falling) - np.log(rate)) / power

    def quantile(self, level: _Level) -> Array:
        return np.exp(self.log_quantile(level))


class _Odds(_Law):
    """factor * y**power is the odds p/(1 - p) of a Beta(a, b) variable. Parameters: a, b, factor, power > 0.

    The mean and variance of y itself are asked only where the power is 1.
    """

    ends = (0, np.inf)

    def scipy(self) -> _Family:
        a, b, factor, _ = self.parameters
        return _Family("betaprime", (a, b), 0.0, 1 / factor, self.standard)

    @staticmethod
    def standard(a: Array, b: Array) -> _Law:
        return _Odds(a, b, 1.0, 1)

    def mean(self) -> Array:
        a, b, factor, _ = map(_float, self.parameters)
        return np.where(b > 1, a / (b - 1) / factor, np.inf)

    def variance(self) -> Array:
        a, b, factor, _ = map(_float, self.parameters)
        return np.where(b > 2, self.mean() * ((a + b - 1) / (b - 1) / (b - 2) / factor), np.inf)

    def log_sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        a, b, factor, power = self.parameters
        return (_log_gamma_draws(rng, a, shape) - _log_gamma_draws(rng, b, shape) - np.log(factor)) / power

    def log_moments(self) -> tuple[Array, Array]:
        """The mean and the variance of log y."""
        a, b, factor, power = self.parameters
        mean = scipy.special.digamma(a) - scipy.special.digamma(b) - np.log(factor)
        return mean / power, (scipy.special.zeta(2, a) + scipy.special.zeta(2, b)) / power**2

    def log_quantile(self, level: _Level) -> Array:
        a, b, factor, power = self.parameters
        return (_logit_beta_quantile(a, b, level) - np.log(factor)) / power

    def quantile(self, level: _Level) -> Array:
        return np.exp(self.log_quantile(level))


class _Beta(_Law):
    """Parameters: a, b."""

    ends = (0, 1)

    def mirrored(self) -> _Law:
        """The law of 1 - y."""
        return _Beta(*self.parameters[::-1])

    def scipy(self) -> _Family:
        return _Family("beta", self.parameters, 0.0, 1.0, _Beta)

    def mean(self) -> Array:
        return self.parameters[0] / sum(self.parameters)

    def variance(self) -> Array:
        a, b = self.parameters
        return a / (a + b) * (b / (a + b)) / (a + b + 1)

    def quantile(self, level: _Level) -> Array:
        a, b = self.parameters
        return np.exp(-np.logaddexp(0, -_logit_beta_quantile(a, b, level)))

    def log_sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        a, b = self.parameters
        return -np.logaddexp(0, _log_gamma_draws(rng, b, shape) - _log_gamma_draws(rng, a, shape))

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        """NumPy's draws are faster, and serve where no gamma variable behind them can leave the floats."""
        is_plain = all(np.min(each, initial=1) >= 0.1 and np.max(each, initial=1) < 1e100 for each in self.parameters)
        a, b = self.parameters
        draws = rng.beta(a, b, shape) if is_plain else super().sample(rng, shape)
        return np.clip(draws, _TINY, np.nextafter(1, 0))


class _Survival(_Law):
    """exp(-g), or if it `rises` 1 - exp(-g), where g is Gamma(a, rate). Parameters: a, rate, rises."""

    ends = (0, 1)

    def mirrored(self) -> _Law:
        a, rate, rises = self.parameters
        return _Survival(a, rate, not rises)

    def _at(self, hazard: Array) -> Array:
        return -np.expm1(-hazard) if self.parameters[2] else np.exp(-hazard)

    def mean(self) -> Array:
        a, rate = map(_float, self.parameters[:2])
        return self._at(a * np.log1p(1 / rate))

    def variance(self) -> Array:
        """The mean square, times the share of it that the squared mean leaves."""
        a, rate = map(_float, self.parameters[:2])
        return np.exp(-a * np.log1p(2 / rate)) * -np.expm1(-a * np.log1p(1 / rate / (rate + 2)))

    def quantile(self, level: _Level) -> Array:
        a, rate, rises = self.parameters
        return self._at(_Gamma(a, rate, 1).quantile(level if rises else level.mirrored()))

    def log_sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        a, rate, rises = self.parameters
        log_hazard = _Gamma(a, rate, 1).log_sample(rng, shape)
        hazard = np.exp(log_hazard)
        return np.where(log_hazard < -40, log_hazard, np.log(self._at(hazard))) if rises else -hazard

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        return _inside(np.exp(self.log_sample(rng, shape)), 0, 1)
