"""Logs of Bessel and hypergeometric functions. SciPy has only the functions, which leave the floats long before."""

import math
from collections.abc import Callable

import numpy as np
import scipy

from workbench.codegen.support.inputs import Array
from workbench.codegen.support.quadrature import _log_integral


def _debye(order: Array, argument: Array, sign: int) -> Array:
    """The log of I (sign 1) or K (-1), where the order or the argument is large."""
    root = np.hypot(order, argument)
    p = (order / root) ** 2
    correction = sign * (3 - 5 * p) / (24 * root) + (81 - 462 * p + 385 * p**2) / (1152 * root**2)
    exponent = root - order * np.arcsinh(order / argument) - math.log(math.pi) / 2
    return sign * exponent - np.log(2 * root) / 2 + np.log1p(correction)


def _log_besseli(order: Array, argument: Array) -> Array:
    order, argument = np.where(order == np.floor(order), abs(order), order), abs(argument)
    scaled = np.log(abs(scipy.special.ive(order, argument)))
    series = scipy.special.hyp0f1(order + 1, np.where(argument < 100, argument, 0) ** 2 / 4)
    near = scipy.special.xlogy(order, argument / 2) - scipy.special.gammaln(order + 1) + np.log(series)
    return np.where(scaled > -600, argument + scaled, np.where(argument < 100, near, _debye(order, argument, 1)))


def _log_besselk(order: Array, argument: Array) -> Array:
    order, scaled = abs(order), np.log(scipy.special.kve(order, argument))
    near = scipy.special.gammaln(order) - math.log(2) - order * np.log(argument / 2)
    return np.where(
        np.isfinite(scaled), scaled - argument, np.where(argument < 1e-5, near, _debye(order, argument, -1))
    )


def _log_lowergamma(shape: Array, end: Array) -> Array:
    share = scipy.special.gammainc(shape, end)
    series = scipy.special.hyp1f1(1, shape + 1, np.minimum(end, shape))
    small = shape * np.log(end) - end - np.log(shape) + np.log(series)
    return np.where(share > 1e-250, np.log(share) + scipy.special.gammaln(shape), small)


def _redone(logs: Array, doubtful: Array, formula: Callable, *parameters: Array) -> Array:
    """The logs, with a slower formula in the parameters at the doubtful entries."""
    logs, doubtful, *spread = np.broadcast_arrays(logs, doubtful, *parameters)
    logs = np.array(logs)
    if doubtful.any():
        logs[doubtful] = formula(*[parameter[doubtful] for parameter in spread])
    return logs


def _log_beta_mean(a: Array, b: Array, log_factor: Callable) -> Array:
    """The log of the mean of a factor under Beta(a, b). It is given y and 1 - y."""

    def kernel(y: Array, above: Array, below: Array) -> Array:
        return (a - 1) * np.log(below) + (b - 1) * np.log(above) + log_factor(below, above)

    return _log_integral(kernel, 0, 1, True) - scipy.special.betaln(a, b)


def _log_vast_series(argument: Array, bottom: Array, *tops: Array) -> Array:
    """A hypergeometric series of positive terms that overflows: its peak is so far out that the sum is an integral."""

    def log_term(k: Array, *_: Array) -> Array:
        rising = [scipy.special.gammaln(start + k) - scipy.special.gammaln(start) for start in (1, bottom, *tops)]
        return sum(rising[2:]) - sum(rising[:2]) + k * np.log(argument)

    return _log_integral(log_term, 0, None, True)


def _log_hyp1f1(a: Array, b: Array, argument: Array) -> Array:
    def euler(a: Array, b: Array, z: Array) -> Array:
        return np.maximum(z, 0) + _log_beta_mean(a, b - a, lambda y, rest: np.where(z < 0, z * y, -z * rest))

    logs = np.log(abs(scipy.special.hyp1f1(a, b, argument)))
    logs = np.where(abs(logs) < 700, logs, argument + np.log(abs(scipy.special.hyp1f1(b - a, b, -argument))))
    lost = ~(abs(logs) < 700) & ~(abs(logs - argument) < 700) & (a > 0) & (b > 0)
    logs = _redone(logs, lost & (a < b), euler, a, b, argument)
    return _redone(logs, lost & (a > b) & (argument > 0), _log_vast_series, argument, b, a)


def _log_hyp2f1(a: Array, b: Array, c: Array, argument: Array) -> Array:
    """With parameters of some dozens, SciPy may give NaN, or a finite number that is wrong."""

    def euler(a: Array, b: Array, c: Array, z: Array) -> Array:
        return _log_beta_mean(b, c - b, lambda y, rest: -a * np.log(rest + (1 - z) * y))

    logs = np.log(abs(scipy.special.hyp2f1(a, b, c, argument)))
    a, b = np.where((b > 0) & (b < c), a, b), np.where((b > 0) & (b < c), b, a)
    has_integral, lost = (b > 0) & (b < c) & (argument < 1), ~(abs(logs) < 700)
    logs = _redone(logs, has_integral & (lost | (abs(a) + c > 20)), euler, a, b, c, argument)
    vast = (logs > 700) & ~has_integral & (a > 0) & (b > 0) & (c > 0) & (argument > 0) & (argument < 1)
    return _redone(logs, vast, _log_vast_series, argument, c, a, b)
