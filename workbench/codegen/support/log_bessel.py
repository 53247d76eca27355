"""The modified Bessel functions I and K, and their logs, which stay finite where the functions leave the floats."""

import math

import numpy as np
import scipy

from workbench.codegen.support.inputs import Array, _float
from workbench.codegen.support.log_space import _redone


def _debye(order: Array, argument: Array, sign: Array) -> Array:
    """The log of I (sign 1) or K (sign -1) by Debye's expansion (DLMF 10.41), for a large order or argument."""
    root = np.hypot(order, argument)
    p, step = (order / root) ** 2, sign / root
    third = (30375 - 369603 * p + 765765 * p**2 - 425425 * p**3) / 414720
    correction = step * ((3 - 5 * p) / 24 + step * ((81 - 462 * p + 385 * p**2) / 1152 + step * third))
    ratio = order / argument
    angle = np.where(ratio < 1e300, np.arcsinh(ratio), np.log(2 * order) - np.log(argument))
    exponent = root - order * angle - math.log(math.pi) / 2
    return sign * exponent - (np.log(root) + math.log(2)) / 2 + np.log1p(correction)


def _log_besseli_series(order: Array, argument: Array) -> Array:
    """By the power series, whose terms fall fast if argument^2 is below order + 1."""
    tail = 0.0
    for k in range(12, 0, -1):
        tail = argument**2 / (4 * k * (order + k)) * (1 + tail)
    return scipy.special.xlogy(order, argument / 2) - scipy.special.gammaln(order + 1) + np.log1p(tail)


def _log_besseli(order: Array, argument: Array) -> Array:
    """log |I|. A negative argument needs a whole order."""
    order, argument = np.where(order == np.floor(order), abs(order), order), abs(_float(argument))
    large = np.hypot(order, argument) > 300
    by_debye = large & (argument > 0) & ((order >= 0) | (argument > 2 * abs(order)))
    scaled = np.log(abs(scipy.special.ive(order, np.where(by_debye, 0, argument))))
    logs = _redone(argument + scaled, by_debye, _debye, abs(order), argument, 1)
    small = (argument**2 < order + 1) & ~by_debye
    logs = _redone(logs, small, _log_besseli_series, order, argument)
    logs = _redone(logs, (scaled < -600) & (order > 0) & ~small & ~by_debye, _debye, order, argument, 1)
    return _redone(logs, (order < 0) & ~by_debye & ~(abs(scaled) < 600), _log_reflected_besseli, -order, argument)


def _log_reflected_besseli(order: Array, argument: Array) -> Array:
    """log |I| at minus the order, as I + 2 sin(pi order) K / pi (DLMF 10.27.2)."""
    nearest = np.rint(order)
    factor = 2 / math.pi * np.sin(math.pi * (order - nearest)) * (1 - 2 * (nearest % 2))
    first, second = _log_besseli(order, argument), _log_besselk(order, argument)
    top = np.maximum(first, second)
    return top + np.log(abs(np.exp(first - top) + factor * np.exp(second - top)))


def _log_besselk(order: Array, argument: Array) -> Array:
    def near_zero(order: Array, argument: Array) -> Array:
        return scipy.special.gammaln(order) - math.log(2) - order * np.log(argument / 2)

    order, argument = abs(_float(order)), _float(argument)
    large = np.hypot(order, argument) > 300
    logs = np.log(scipy.special.kve(order, np.where(large, 1, argument))) - argument
    lost = ~np.isfinite(logs) & (argument > 0)
    by_debye = (large & (argument > 0)) | (lost & (argument > 1e-6))
    logs = _redone(logs, by_debye, _debye, order, argument, -1)
    return np.where(argument == 0, np.inf, _redone(logs, lost & ~by_debye & (order > 0.1), near_zero, order, argument))


def _besseli(order: Array, argument: Array) -> Array:
    sign = np.where((order < 0) | (argument < 0), np.sign(scipy.special.iv(order, argument)), 1)
    return sign * np.exp(_log_besseli(order, argument))


def _besselk(order: Array, argument: Array) -> Array:
    return np.exp(_log_besselk(order, argument))
