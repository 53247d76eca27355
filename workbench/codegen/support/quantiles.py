"""Quantiles that are checked against their distribution function, and found by bisection where SciPy's fail."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy

from workbench.codegen.support.gamma_ratios import _log_rising
from workbench.codegen.support.inputs import Array, _float
from workbench.codegen.support.log_space import _redone
from workbench.codegen.support.log_tails import _both_tails, _log_beta_tails, _log_gamma_tails


class _Level(NamedTuple):
    """The probabilities below and above a quantile. Both are kept, since 1 - p rounds a tiny p away.

    For a continuous law they may be arrays, if all their entries lie in the same half.
    """

    below: Array
    above: Array

    @property
    def is_lower(self) -> bool:
        return bool(np.all(self.below <= self.above))

    @property
    def tail(self) -> Array:
        return np.minimum(self.below, self.above)

    def mirrored(self) -> _Level:
        return _Level(self.above, self.below)

    def normal(self) -> Array:
        return scipy.special.ndtri(self.below) if self.is_lower else -scipy.special.ndtri(self.above)

    def reached(self, log_below: Array, log_above: Array, slack: float = 0.0) -> Array:
        """Whether a point with these tails is at or above the quantile, judged by the smaller tail."""
        if self.is_lower:
            return log_below >= np.log(self.below) - slack
        return log_above <= np.log(self.above) + slack


def _level(level: float) -> _Level:
    if not 0 < level < 1:
        raise ValueError(f"the level is {level!r}, but must lie strictly between 0 and 1")
    return _Level(float(level), 1 - float(level))


def _checked_quantile(log_tails: Callable[..., Array], level: _Level, guess: Array, *parameters: Array) -> Array:
    """The quantile of a law on the line: the guess, if the distribution function crosses the level right there."""

    def by_bisection(below: Array, above: Array, *parameters: Array) -> Array:
        middle, step = np.zeros(len(below)), 355.0  # of asinh(t), which covers all floats
        for _ in range(64):
            reached = _Level(below, above).reached(*log_tails(np.sinh(middle), *parameters))
            middle, step = middle + np.where(reached, -step, step), step / 2
        return np.sinh(middle)

    margin = 1e-12 * (1 + abs(guess))
    before, after = (level.reached(*log_tails(guess + side * margin, *parameters)) for side in (-1, 1))
    return _redone(guess, before | ~after, by_bisection, *level, *parameters)


def _log_gamma_quantile(a: Array, level: _Level) -> Array:
    """The log of a quantile of Gamma(a, 1)."""

    def log_tails(t: Array, a: Array) -> Array:
        near_zero = _both_tails(np.minimum(a * t - scipy.special.gammaln(a + 1), 0), True)
        return np.where(t < -700, near_zero, _log_gamma_tails(a, np.exp(t)))

    invert = scipy.special.gammaincinv if level.is_lower else scipy.special.gammainccinv
    guess = np.log(invert(a, level.tail))
    guess = np.where(guess > -700, guess, (np.log(level.below) + scipy.special.gammaln(a + 1)) / a)
    return _checked_quantile(log_tails, level, guess, a)


def _expanded_logit_quantile(a: Array, b: Array, z: Array) -> Array:
    """Cornish and Fisher's expansion for the log odds of Beta(a, b), at the normal quantile z."""
    second, third, fourth = (
        scipy.special.polygamma(k, a) - (-1) ** k * scipy.special.polygamma(k, b) for k in (1, 2, 3)
    )
    skew, kurtosis = third / second**1.5, fourth / second**2
    corrected = z + skew * (z**2 - 1) / 6 + kurtosis * (z**3 - 3 * z) / 24 - skew**2 * (2 * z**3 - 5 * z) / 36
    return scipy.special.digamma(a) - scipy.special.digamma(b) + np.sqrt(second) * corrected


def _logit_beta_quantile(a: Array, b: Array, level: _Level) -> Array:
    """The log odds of a quantile of Beta(a, b)."""

    def log_tails(t: Array, a: Array, b: Array) -> Array:
        near, far = _float(np.where(t < 0, a, b)), _float(np.where(t < 0, b, a))
        power = _log_rising(far, near) - scipy.special.gammaln(near + 1) - near * abs(t)
        inside = _log_beta_tails(a, b, scipy.special.expit(t), scipy.special.expit(-t))
        return np.where(abs(t) > 700, _both_tails(np.minimum(power, 0), t < 0), inside)

    is_upper = level.above < level.below  # the mirror image then has the quantile in its lower half
    if np.any(is_upper):
        mirrored = np.where(is_upper, b, a), np.where(is_upper, a, b), _Level(level.tail, np.maximum(*level))
        return np.where(is_upper, -1, 1) * _logit_beta_quantile(*mirrored)
    a, b, _ = np.broadcast_arrays(_float(a), _float(b), level.below)
    if not np.all(level.below):
        positive = _Level(np.where(level.below > 0, level.below, 0.25), np.where(level.below > 0, level.above, 0.75))
        return np.where(level.below > 0, _logit_beta_quantile(a, b, positive), -1e308)
    large = np.minimum(a, b) > 1e7
    asked = np.where(large | (level.below < 1e-30), np.nan, level.below)  # there SciPy is slow
    share = scipy.special.betaincinv(a, b, asked)
    rest = _redone(1 - share, share > 0.9, scipy.special.betainccinv, b, a, asked)
    guess = _redone(np.log(share) - np.log(rest), large, _expanded_logit_quantile, a, b, level.normal())
    return _checked_quantile(log_tails, level, guess, a, b)


def _count_quantile(log_tails: Callable[[Array], Array], level: _Level, mean: Array, variance: Array) -> Array:
    """The least count k whose tails, the logs of P(X <= k) and P(X > k), reach the level.

    Cantelli's inequality gives the first bracket.
    """
    low = np.maximum(np.floor(mean - np.sqrt(variance * level.above / level.below)), 0) - 1
    high = np.ceil(mean + np.sqrt(variance * level.below / level.above)) + 1
    if not np.isfinite(high).all():
        raise ValueError("a quantile cannot be computed: the spread of the counts is too large for float64")
    while True:
        middle = np.floor(low / 2 + high / 2)
        undecided = (low < middle) & (middle < high)
        if not undecided.any():
            return high
        log_below, log_above = log_tails(middle)
        reached = level.reached(log_below, log_above, slack=1e-14)
        low, high = np.where(undecided & ~reached, middle, low), np.where(undecided & reached, middle, high)
