"""The hypergeometric functions 1F1 and 2F1, and the logs of their absolute values.

SciPy's are used on a small region where they were verified. Elsewhere methods are tried in turn, from cheap to dear,
and each gives NaN unless it knows its result to be accurate. A method returns a signed log: the complex logarithm of
a real number, whose imaginary part is an odd multiple of pi if the number is negative.
"""

import math
from collections.abc import Callable

import numpy as np
import scipy

from workbench.codegen.support.decimal_series import _by_decimals
from workbench.codegen.support.gamma_ratios import _log_beta, _log_beta_front, _log_rising
from workbench.codegen.support.inputs import Array, _float
from workbench.codegen.support.log_space import _redone
from workbench.codegen.support.quadrature import _log_integral

_MOST_TERMS = 4096


def _summed(z: Array, tops: tuple[Array, ...], bottoms: tuple[Array, ...], most: int = _MOST_TERMS) -> Array:
    """The signed log of a hypergeometric series, unless its terms cancel or more than `most` of them count."""
    result, active = np.full(len(z), np.nan, complex), np.arange(len(z))
    term, total, log_scale = np.ones(len(z)), np.ones(len(z)), np.zeros(len(z))  # the sizes so far sum to 1
    for first in range(0, most, 16):
        k, here = np.arange(first, first + 16.0)[:, None], z[active]
        above, below = [top[active] + k for top in tops], [bottom[active] + k for bottom in bottoms]
        ratios = math.prod(above) / math.prod(below) * (here / (k + 1))
        terms = term * np.cumprod(np.where(math.prod(above) == 0, 0, np.nan_to_num(ratios, nan=np.inf)), 0)
        ended = (terms == 0).any(0)
        terms = np.where(np.logical_or.accumulate(terms == 0), 0, terms)
        scale = 1 + abs(terms).sum(0)
        term, total = terms[-1] / scale, (total + terms.sum(0)) / scale
        log_scale = log_scale + np.log(scale)
        # Terms may grow again before a negative bottom parameter is passed, or as their ratio rises to its limit.
        ratio = np.maximum(abs(ratios[-1]), abs(here) * (len(tops) > len(bottoms) > 0))
        passed = np.all([factor[-1] > 0 for factor in below], 0)
        done = (abs(term) < 1e-17 * (1 - ratio)) & passed | ended & (passed | np.any(np.equal(above, 0), (0, 1)))
        good = done & (abs(total) > 1e-4)
        result[active[good]] = (log_scale + np.log(total + 0j))[good]
        going = ~done & np.isfinite(log_scale)
        active, term, total, log_scale = active[going], term[going], total[going], log_scale[going]
        if not len(active):
            break
    return result


def _log_beta_mean(a: Array, b: Array, log_factor: Callable[[Array, Array], Array]) -> Array:
    """The log of the mean, under Beta(a, b), of a factor that is given y and 1 - y."""

    def kernel(log_odds: Array, *_: Array) -> Array:
        y, rest = scipy.special.expit(log_odds), scipy.special.expit(-log_odds)
        at_an_end = np.minimum(a * log_odds, -b * log_odds) - constant
        return np.where(abs(log_odds) < 600, _log_beta_front(a, b, y, rest), at_an_end) + log_factor(y, rest)

    constant = _log_beta(a, b)
    return _log_integral(kernel, None, None, True)


def _log_vast_series(z: Array, bottom: Array, *tops: Array) -> Array:
    """A series of positive terms whose peak is so wide and so far out that the sum is an integral."""

    def log_term(k: Array, *_: Array) -> Array:
        rising = [_log_rising(start, k) for start in (1.0, bottom, *tops)]
        return sum(rising[2:]) - sum(rising[:2]) + k * np.log(z)

    logs = _log_integral(log_term, 0, None, True)
    early = log_term(np.arange(256.0)[:, None]).max(0)
    return np.where(logs > early + 30, logs, np.nan)


def _in_turn(name: str, logs: Array, arguments: tuple[Array, ...], *methods: tuple[Array, Callable]) -> Array:
    """Fill in each signed log that is NaN by the first (where it applies, method) that succeeds."""
    wanted = np.isfinite(sum(arguments)) & methods[-1][0]
    for applies, method in methods:
        logs = _redone(logs, np.isnan(logs) & wanted & applies, method, *arguments)
    if (missing := np.isnan(logs) & wanted).any():
        values = [float(np.broadcast_to(argument, missing.shape)[missing][0]) for argument in arguments]
        raise ValueError(f"{name} cannot be computed accurately at {tuple(values)}")
    return logs


def _kummer_far(a: Array, b: Array, z: Array) -> Array:
    """1F1 for a large positive z, less z (DLMF 13.7.2), where the expansion's second part is negligible."""
    leading = -_log_rising(b, a - b) + (a - b) * np.log(z)
    second = np.where(b - a > 1, _log_rising(b - a, a), scipy.special.gammaln(b) + scipy.special.gammaln(1 + a - b))
    negligible = second - a * np.log(z) + abs(a * (a - b + 1)) / z < leading + z - 40
    signed = leading + np.log(scipy.special.gammasgn(a) * scipy.special.gammasgn(b) + 0j)
    gentle = abs((b - a) * (1 - a)) < 8 * z
    return np.where(negligible & gentle & np.isfinite(leading), signed + _summed(1 / z, (b - a, 1 - a), (), 64), np.nan)


def _signed_log_hyp1f1(a: Array, b: Array, z: Array) -> Array:
    def far(a: Array, b: Array, z: Array) -> Array:
        return np.maximum(z, 0) + _kummer_far(np.where(z > 0, a, b - a), b, abs(z))

    def euler(a: Array, b: Array, z: Array) -> Array:
        """The exponential is measured from whichever end the mass lies nearer to."""
        high = z + 2 * a > b
        return high * z + _log_beta_mean(a, b - a, lambda y, rest: np.where(high, -z * rest, z * y))

    def vast(a: Array, b: Array, z: Array) -> Array:
        return _log_vast_series(z, b, a)

    a, b, z = _float(a), _float(b), _float(z)
    verified = (a > 1e-3) & (a < 50) & (b > 1e-3) & (b < 50) & (z >= 0) & (z < 50)
    logs = np.where(verified, np.log(scipy.special.hyp1f1(*(np.where(verified, x, 1) for x in (a, b, z)))), np.nan)
    if verified.all():
        return logs
    short = abs(z) < _MOST_TERMS + abs(b)
    return _in_turn(
        "the hypergeometric function 1F1",
        logs + 0j,
        (a, b, z),
        ((abs(z) > 100) & (b > 0) & ((z > 0) | (abs(a) > 1e-4 * b)), far),
        (short | (a <= 0), lambda a, b, z: _summed(z, (a,), (b,))),
        (short & (z < 0), lambda a, b, z: z + _summed(-z, (b - a,), (b,))),
        ((a > 0) & (a < b), euler),
        ((a > 0) & (b > 0) & (z > 0), vast),
        (True, _by_decimals),
    )


def _signed_log_hyp2f1(a: Array, b: Array, c: Array, z: Array) -> Array:
    def pfaff(a: Array, b: Array, c: Array, z: Array) -> Array:
        return -a * np.log1p(-z) + _summed(z / (z - 1), (a, c - b), (c,))

    def euler(a: Array, b: Array, c: Array, z: Array) -> Array:
        def log_factor(y: Array, rest: Array) -> Array:
            return -a * np.where(z * y < 0.5, np.log1p(-z * y), np.log(rest + (1 - z) * y))

        return _log_beta_mean(b, c - b, log_factor)

    def gauss(a: Array, b: Array, c: Array, _: Array) -> Array:
        small, large = np.where(abs(a) < abs(b), [a, b], [b, a])
        sign = math.prod(scipy.special.gammasgn(x) for x in (c, c - a - b, c - a, c - b))
        logs = _log_rising(c - large, -small) - _log_rising(c, -small)
        return logs + np.log(np.where(logs == -np.inf, 1, sign) + 0j)

    a, b, c, z = _float(a), _float(b), _float(c), _float(z)
    least, most = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    verified = (least > 1e-3) & (most < 20) & (z >= 0) & (z <= 0.75)
    logs = np.where(verified, np.log(scipy.special.hyp2f1(*(np.where(verified, x, 0.5) for x in (a, b, c, z)))), np.nan)
    if verified.all():
        return logs
    polynomial = (a <= 0) & (a == np.floor(a)) | (b <= 0) & (b == np.floor(b))
    short = (abs(z) < 0.99) | polynomial | (abs(z) < 1) & (c > a + b + 10)
    return _in_turn(
        "the hypergeometric function 2F1",
        np.where((z == 1) & (c <= a + b) & ~polynomial, np.inf, logs) + 0j,
        (a, b, c, z),
        (short, lambda a, b, c, z: _summed(z, (a, b), (c,))),
        ((z == 1) & (c > a + b), gauss),
        ((z < 0) & (z > -100), pfaff),
        ((z < 0) & (z > -100), lambda a, b, c, z: pfaff(b, a, c, z)),
        ((b > 0) & (b < c) & (z < 1), euler),
        ((a > 0) & (a < c) & (z < 1), lambda a, b, c, z: euler(b, a, c, z)),
        ((least > 0) & (z > 0) & (z < 1 - 1e-4), lambda a, b, c, z: _log_vast_series(z, c, a, b)),
        ((z <= 1) | polynomial, _by_decimals),
    )


def _from_signed_log(logs: Array) -> Array:
    return np.exp(logs.real) * np.sign(np.cos(logs.imag))


def _log_hyp1f1(a: Array, b: Array, z: Array) -> Array:
    return _signed_log_hyp1f1(a, b, z).real


def _log_hyp2f1(a: Array, b: Array, c: Array, z: Array) -> Array:
    return _signed_log_hyp2f1(a, b, c, z).real


def _hyp1f1(a: Array, b: Array, z: Array) -> Array:
    return _from_signed_log(_signed_log_hyp1f1(a, b, z))


def _hyp2f1(a: Array, b: Array, c: Array, z: Array) -> Array:
    return _from_signed_log(_signed_log_hyp2f1(a, b, c, z))
