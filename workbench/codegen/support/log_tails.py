"""Logs of the tails of the normal, gamma and beta laws, and of the incomplete integrals that they normalise.

SciPy's tails underflow far out, and at large shapes its series stop before they converge. There the smaller tail is
the density at its end times the integral of a function that falls from 1, for which a fixed Gauss rule is enough.
"""

import math
from collections.abc import Callable

import numpy as np
import scipy

from workbench.codegen.support.gamma_ratios import _deviance, _log_beta, _log_beta_front, _log_gamma_front
from workbench.codegen.support.inputs import Array, _float
from workbench.codegen.support.log_space import _expm1_rest, _log_expm1, _redone
from workbench.codegen.support.quadrature import _log_integral

_LARGE_SHAPE = 1e4
_DEEP_TAIL = 200.0  # about minus the log of a tail


def _log_erfc(x: Array) -> Array:
    return np.where(x < 0.5, np.log1p(-scipy.special.erf(x)), np.log(scipy.special.erfcx(x)) - _float(x) * x)


def _log_descent(slope: Array, curvature: Array, bend: Callable[[Array], Array]) -> Array:
    """The log of the integral of exp(-slope s - bend(s)) over s > 0, where bend(s) is about curvature s^2 / 2."""
    reach = 90 / (slope + np.hypot(slope, math.sqrt(90) * np.sqrt(curvature)))  # the exponent is about -45 there
    nodes, weights = scipy.special.roots_sh_legendre(28)
    s = nodes[:, None] * reach
    return np.log(reach) + np.log(weights @ np.exp(-slope * s - bend(s)))


def _log_gamma_descent(a: Array, x: Array) -> Array:
    """The log of the incomplete gamma integral on the side of x away from a, divided by x^a exp(-x)."""
    away = np.where(x < a, -1.0, 1.0)
    return _log_descent(abs(x - a), x, lambda s: x * _expm1_rest(away * s))


def _log_beta_descent(a: Array, b: Array, x: Array, rest: Array) -> Array:
    """The log of the incomplete beta integral on the side of x away from the mean, divided by x^a rest^b."""
    slope = b * x - a * rest
    away = np.where(slope < 0, -1.0, 1.0)

    def bend(s: Array) -> Array:
        return (a + b) * np.log1p(rest * _expm1_rest(-away * x * s) + x * _expm1_rest(away * rest * s))

    return _log_descent(abs(slope), (a + b) * x * rest, bend)


def _gamma_is_hard(a: Array, x: Array) -> Array:
    return (a > 0) & (x > 0) & (x < np.inf) & ((a > _LARGE_SHAPE) | (_deviance(a, x) > _DEEP_TAIL))


def _beta_is_hard(a: Array, b: Array, x: Array, rest: Array) -> Array:
    depth = _deviance(a, (a + b) * x) + _deviance(b, (a + b) * rest)
    least = np.minimum(a, b)
    return (least > 0) & (x > 0) & (rest > 0) & ((least > _LARGE_SHAPE) | (depth > _DEEP_TAIL))


def _both_tails(log_tail: Array, is_lower: Array) -> tuple[Array, Array]:
    other = _log_expm1(log_tail)
    return np.where(is_lower, log_tail, other), np.where(is_lower, other, log_tail)


def _log_gamma_tails(a: Array, x: Array) -> tuple[Array, Array]:
    """The logs of the probabilities below and above x under Gamma(a, 1)."""
    hard = _gamma_is_hard(a, x)
    easy = np.where(hard, 0.0, x)
    lower, upper = scipy.special.gammainc(a, easy), scipy.special.gammaincc(a, easy)
    log_tail = np.log(np.minimum(lower, upper))
    log_tail = _redone(log_tail, hard, lambda a, x: _log_gamma_front(a, x) + _log_gamma_descent(a, x), a, x)
    return _both_tails(log_tail, np.where(hard, x < a, lower < upper))


def _log_beta_tails(a: Array, b: Array, x: Array, rest: Array) -> tuple[Array, Array]:
    """The logs of the probabilities below and above x under Beta(a, b). `rest` is 1 - x, which may be more exact."""
    hard, mirrored = _beta_is_hard(a, b, x, rest), rest < x
    easy = np.where(mirrored, b, a), np.where(mirrored, a, b), np.where(hard, 0.0, np.minimum(x, rest))
    near, far = scipy.special.betainc(*easy), scipy.special.betaincc(*easy)
    log_tail = np.log(np.minimum(near, far))
    log_tail = _redone(log_tail, hard, lambda *at: _log_beta_front(*at) + _log_beta_descent(*at), a, b, x, rest)
    return _both_tails(log_tail, np.where(hard, b * x < a * rest, (near < far) != mirrored))


def _log_far_gamma(a: Array, x: Array) -> Array:
    """The log of the smaller incomplete gamma integral. Gamma(a) does not enter, so it cannot cancel."""
    return a * np.log(x) - x + _log_gamma_descent(a, x)


def _log_lowergamma(a: Array, x: Array) -> Array:
    """The log of the integral of y^(a - 1) exp(-y) from 0 to x."""
    logs = _log_gamma_tails(a, x)[0] + scipy.special.gammaln(a)
    return _redone(logs, _gamma_is_hard(a, x) & (x < a), _log_far_gamma, a, x)


def _log_uppergamma(a: Array, x: Array) -> Array:
    """The log of the integral of y^(a - 1) exp(-y) from x on, for any real a."""

    def by_quadrature(a: Array, x: Array) -> Array:
        rest = _log_integral(lambda y, *_: (a - 1) * np.logaddexp(0, np.log(y) - np.log(x)) - y, 0, None, True)
        return (a - 1) * np.log(x) - x + rest

    logs = _log_gamma_tails(a, x)[1] + scipy.special.gammaln(a)
    logs = _redone(logs, _gamma_is_hard(a, x) & (x > a), _log_far_gamma, a, x)
    return _redone(logs, (a <= 0) & (x > 0), by_quadrature, a, x)


def _log_lowerbeta(a: Array, b: Array, x: Array, rest: Array = None) -> Array:
    """The log of the integral of y^(a - 1) (1 - y)^(b - 1) from 0 to x, for any real b. `rest` is 1 - x."""

    def log_powers(a: Array, b: Array, x: Array, rest: Array) -> Array:
        return np.where(x < rest, a * np.log(x) + b * np.log1p(-x), a * np.log1p(-rest) + b * np.log(rest))

    def by_quadrature(a: Array, b: Array, x: Array, rest: Array) -> Array:
        def kernel(fall: Array, *_: Array) -> Array:  # y = x exp(-fall)
            return (b - 1) * np.log1p(-np.expm1(-fall) * x / rest) - a * fall

        return log_powers(a, b - 1, x, rest) + _log_integral(kernel, 0, None, True)

    rest = 1 - _float(x) if rest is None else rest
    logs = _log_beta_tails(a, b, x, rest)[0] + _log_beta(a, b)
    far = _beta_is_hard(a, b, x, rest) & (b * x < a * rest)
    logs = _redone(logs, far, lambda *at: log_powers(*at) + _log_beta_descent(*at), a, b, x, rest)
    logs = _redone(logs, (b <= 0) & (a > 0) & (x > 0) & (rest > 0), by_quadrature, a, b, x, rest)
    return np.where((x == 0) & (a > 0), -np.inf, logs)


def _log_upperbeta(a: Array, b: Array, x: Array, rest: Array = None) -> Array:
    """The log of the integral of y^(a - 1) (1 - y)^(b - 1) from x to 1, for any real a. `rest` is 1 - x."""
    return _log_lowerbeta(b, a, 1 - _float(x) if rest is None else rest, x)
