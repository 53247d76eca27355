"""Functions of numbers. Logs are of absolute values: the factors of a density may be negative, but it is not."""

import math

import numpy as np

from workbench.codegen.samplers.compiled.compiling import _compiled


@_compiled
def _log(x: float) -> float:
    return np.log(abs(x))


@_compiled
def _times(weight: float, value: float) -> float:
    """The product, in which a value with the weight 0 need not be finite."""
    return weight * value if weight != 0 else 0.0


@_compiled
def _log_gamma(x: float) -> float:
    return np.inf if x <= 0 and x == np.floor(x) else math.lgamma(x)


@_compiled
def _log_rising(x: float, steps: float) -> float:
    """log |x (x + 1) ... (x + steps - 1)|, without the cancellation of two large log gammas."""
    if steps == 0:
        return 0.0
    if 0 < steps <= 12 and steps == np.floor(steps) and abs(x) < 1e20:
        product = x
        for step in range(1, int(steps)):
            product *= x + step
        return _log(product)
    end = x + steps
    if min(x, end) > 1e4:  # Stirling's series
        return (x - 0.5) * np.log1p(steps / x) + steps * (np.log(end) - 1 - 1 / (12 * x * end))
    return _log_gamma(end) - _log_gamma(x)


@_compiled
def _log_normal_tail(x: float) -> float:
    """The log of the chance that a standard normal exceeds x."""
    if x < 30:
        return np.log(math.erfc(x / math.sqrt(2)) / 2)
    u = 1 / (x * x)
    return -x * x / 2 - np.log(x * math.sqrt(2 * np.pi)) + np.log1p(u * (-1 + u * (3 + u * (-15 + 105 * u))))


@_compiled
def _log_besseli(order: float, x: float) -> float:
    """By the power series, summed outward from its largest term."""
    if x == 0:
        return 0.0 if order == 0 else -np.inf
    quarter, peak = x * x / 4, np.floor(max(np.hypot(order, x) - order, 0.0) / 2)
    total, term, k = 1.0, 1.0, peak
    while term > 1e-17:
        k += 1
        term *= quarter / (k * (k + order))
        total += term
    term, k = 1.0, peak
    while k > 0 and term > 1e-17:
        term *= k * (k + order) / quarter
        total += term
        k -= 1
    return (2 * peak + order) * _log(x / 2) - _log_gamma(peak + 1) - _log_gamma(peak + order + 1) + np.log(total)
