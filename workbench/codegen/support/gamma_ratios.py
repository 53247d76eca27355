"""Ratios of gamma functions. A difference of two `gammaln` loses all its digits at large arguments; these do not."""

import math

import numpy as np
import scipy

from workbench.codegen.support.coordinate_sums import _sum
from workbench.codegen.support.inputs import Array, _float
from workbench.codegen.support.log_space import _log1p_rest, _redone, _times

_MANY = 2048  # among so many entries, it pays to look for those that need no work


def _are_small_counts(values: Array) -> bool:
    """Whether there are many values, all whole and so small that a table of a function on them saves work."""
    if not (isinstance(values, np.ndarray) and values.size > _MANY and float(values.flat[0]).is_integer()):
        return False
    return values.min() >= 0 and values.max() < values.size / 4 and (np.floor(values) == values).all()


def _gammaln(values: Array) -> Array:
    """log |Gamma|. In the factorials of many counts, each value is computed once."""
    if _are_small_counts(values):
        return scipy.special.gammaln(np.arange(values.max() + 1.0)).take(values.astype(np.intp))
    return scipy.special.gammaln(values)


def _stirling_rest(x: Array) -> Array:
    """log Gamma(x) less Stirling's formula, (x - 1/2) log x - x + log(2 pi)/2."""
    plain = scipy.special.gammaln(x) - (x - 0.5) * np.log(x) + x - math.log(2 * math.pi) / 2
    inverse = 1 / _float(x)
    square = inverse * inverse
    series = inverse * (1 / 12 - square * (1 / 360 - square * (1 / 1260 - square * (1 / 1680 - square / 1188))))
    return np.where(x < 15, plain, series)


def _deviance(count: Array, mean: Array) -> Array:
    """count log(count/mean) + mean - count, which is never negative, and is small where the two are close."""
    excess = (mean - _float(count)) / count
    apart = _times(count, np.log(count) - np.log(mean)) + (mean - count)
    return np.where(abs(excess) < 0.9, -count * _log1p_rest(excess), apart)


def _log_gamma_front(a: Array, x: Array) -> Array:
    """log(x^a exp(-x) / Gamma(a)): the log density of log x under Gamma(a, 1)."""
    return np.log(a / (2 * math.pi)) / 2 - _stirling_rest(a) - _deviance(a, x)


def _log_beta_front(a: Array, b: Array, x: Array, rest: Array) -> Array:
    """log(x^a rest^b / B(a, b)) for rest = 1 - x: the log density of the log odds of x under Beta(a, b)."""
    total = a + b
    peak = (np.log(a) + np.log(b / total / (2 * math.pi))) / 2
    rests = _stirling_rest(total) - _stirling_rest(a) - _stirling_rest(b)
    return peak + rests - _deviance(a, total * x) - _deviance(b, total * rest)


def _log_rising(start: Array, steps: Array) -> Array:
    """log |Gamma(start + steps) / Gamma(start)|, as a limit where both are poles."""
    if isinstance(start, float) and _are_small_counts(steps):
        return _log_rising(start, np.arange(steps.max() + 1.0)).take(steps.astype(np.intp))
    if isinstance(steps, np.ndarray) and steps.size > _MANY and 2 * np.count_nonzero(steps != 0) < steps.size:
        start, steps = np.broadcast_arrays(start, steps)  # counts over many coordinates are often mostly 0
        logs, taken = np.zeros(steps.shape), np.nonzero(steps != 0)
        logs[taken] = _log_rising(start[taken], steps[taken])
        return logs
    end = start + steps
    plain = scipy.special.gammaln(end) - scipy.special.gammaln(start)
    if (0 < start < 1e4) if isinstance(start, float) else not np.count_nonzero((start >= 1e4) | (start <= 0)):
        return plain
    start = _float(start)
    growth = np.where(2 * end < start, np.log(end / start), np.log1p(steps / start))
    stirling = (start - 0.5) * growth + steps * (np.log(end) - 1) - steps / (12 * start * end)
    logs = np.where(np.minimum(start, end) >= 1e4, stirling, plain)
    mirrored = (start <= 0) & (end < 1) & (steps == np.floor(steps))
    return _redone(logs, mirrored, _log_rising, 1 - end, steps)


def _digamma(values: Array) -> Array:
    """The derivative of log Gamma, at positive numbers only."""
    return np.where(values > 0, scipy.special.digamma(values), np.nan)


def _log_falling(top: Array, steps: Array) -> Array:
    """log |top (top - 1) ... (top - steps + 1)|."""
    return _log_rising(top - _float(steps) + 1, _float(steps))


def _log_beta(a: Array, b: Array) -> Array:
    small = np.minimum(a, b)
    return scipy.special.gammaln(small) - _log_rising(_float(np.maximum(a, b)), small)


def _rising(start: Array, steps: Array) -> Array:
    """Gamma(start + steps) / Gamma(start). SciPy's is exact on small whole numbers, but multiplies step by step."""
    large = (np.minimum(start, start + steps) > 0) & (np.maximum(start, start + steps) > 1e3)
    large &= (abs(steps) > 20) | (steps != np.floor(steps))
    plain = scipy.special.poch(start, np.where(large, 0, steps))
    return _redone(plain, large, lambda start, steps: np.exp(_log_rising(start, steps)), start, steps)


def _falling(top: Array, steps: Array) -> Array:
    return _rising(top - steps + 1, steps)


def _beta(a: Array, b: Array) -> Array:
    large = (np.minimum(a, b) > 0) & (a + b > 170)
    return _redone(scipy.special.beta(a, b), large, lambda a, b: np.exp(_log_beta(a, b)), a, b)


def _binomial(top: Array, bottom: Array) -> Array:
    """The binomial coefficient. At a negative whole `top` it is the polynomial's value."""
    negative = (top < 0) & (bottom == np.floor(bottom))
    sign = np.where(negative, np.where(bottom < 0, 0.0, 1 - 2 * (bottom % 2)), 1.0)
    top = np.where(negative, bottom - top - 1, top)
    fewer = np.minimum(bottom, top - bottom)
    large = (top > 1e3) & (fewer > -1) & ((fewer >= 20) | (bottom != np.floor(bottom)))

    def by_logs(top: Array, fewer: Array) -> Array:
        return np.exp(_log_falling(top, fewer) - scipy.special.gammaln(fewer + 1))

    return _times(sign, _redone(scipy.special.binom(top, bottom), large, by_logs, top, fewer))


def _zeta(power: Array, start: Array = 1.0) -> Array:
    """The sum of (start + k)^-power over k >= 0. SciPy continues it to powers below 1 only for Riemann's."""
    return np.where(start == 1, scipy.special.zeta(_float(power)), scipy.special.zeta(power, start))


def _log_zeta(power: Array, start: Array = 1.0) -> Array:
    """log |zeta|. Where that leaves the floats, its first term is taken out, and Euler and Maclaurin give the rest."""

    def scaled(power: Array, start: Array) -> Array:
        terms, end = np.exp(-power * np.log1p(np.arange(65.0)[:, None] / start)), start + 64
        tail, factor = end / (power - 1) + 0.5, power / end
        for order, bernoulli in list(enumerate(scipy.special.bernoulli(16)))[2::2]:
            tail = tail + bernoulli / math.factorial(order) * factor
            factor = factor * ((power + order - 1) / end) * ((power + order) / end)
        return np.log(terms[:-1].sum(0) + _times(terms[-1], tail)) - power * np.log(start)

    logs = np.log(abs(_zeta(power, start)))
    return _redone(logs, (power > 1) & (start > 0) & ~(abs(logs) < 600), scaled, power, start)


def _log_multigamma(argument: Array, size: int) -> Array:
    return size * (size - 1) / 4 * math.log(math.pi) + _sum(scipy.special.gammaln(argument - np.arange(size) / 2))


def _log_multirising(start: Array, steps: Array, size: int) -> Array:
    """log Gamma_size(start + steps) - log Gamma_size(start)."""
    if isinstance(steps, float) and steps == 0.5:  # the ratios then cancel in pairs
        return _log_rising(start - (size - 1) / 2, size / 2)
    return _sum(_log_rising(start - np.arange(0, size / 2, 0.5), steps))
