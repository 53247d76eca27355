"""Hypergeometric functions in decimal arithmetic of rising precision: the last resort, where floats cancel."""

import decimal
import math

import numpy as np

from workbench.codegen.support.inputs import Array

_MOST_DECIMAL_TERMS = 30_000


def _decimal_series(tops: list[decimal.Decimal], bottom: decimal.Decimal, z: decimal.Decimal) -> decimal.Decimal:
    term = total = largest = decimal.Decimal(1)
    for k in range(_MOST_DECIMAL_TERMS):
        if 0 in (factors := [top + k for top in tops]):
            return total
        ratio = math.prod(factors) * z / ((bottom + k) * (k + 1))
        term *= ratio
        total, largest = total + term, max(largest, abs(term))
        if largest + 1000 * term == largest and abs(ratio) < 1 and bottom + k > 0:
            return total
    raise OverflowError


def _decimal_hyp2f1(a: decimal.Decimal, b: decimal.Decimal, c: decimal.Decimal, z: decimal.Decimal) -> decimal.Decimal:
    """The series up to |z| = 1/2. From there, Taylor steps along the differential equation (DLMF 15.10.1).

    A step goes half of the way to the nearest singular point, so no value of c - a - b is special.
    """
    if 2 * abs(z) <= 1 or any(top <= 0 and top == int(top) for top in (a, b)):
        return _decimal_series([a, b], c, z)
    here, budget = decimal.Decimal("0.5").copy_sign(z), _MOST_DECIMAL_TERMS * 4
    value, slope = _decimal_series([a, b], c, here), a * b / c * _decimal_series([a + 1, b + 1], c + 1, here)
    while here != z:
        room = min(abs(here), 1 - here) / 2
        target = z if abs(z - here) <= room else here + room.copy_sign(z)
        step = target - here
        earlier, term, k = value, slope * step, 0
        value, moment, largest = earlier + term, term, abs(earlier) + abs(term)
        while largest + (k + 2) * (abs(earlier) + abs(term)) != largest:
            friction = ((1 - 2 * here) * k + c - (a + b + 1) * here) * (k + 1) * term
            following = ((k + a) * (k + b) * earlier * step - friction) * step / (here * (1 - here) * (k + 1) * (k + 2))
            earlier, term, k = term, following, k + 1
            value, moment, largest = value + term, moment + (k + 1) * term, max(largest, abs(term))
            if k > budget:
                raise OverflowError
        here, slope, budget = target, moment / step, budget - k
    return value


def _decimal_log(*arguments: float) -> complex:
    """The signed log of 1F1(a, b, z) or 2F1(a, b, c, z) once two precisions agree on it, or else NaN."""
    *tops, bottom, z = exact = [decimal.Decimal(argument) for argument in arguments]
    previous = None
    for digits in (40, 80, 160, 320, 640, 1280, 2560):
        with decimal.localcontext(decimal.Context(digits, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)):
            try:
                if len(tops) == 2:
                    value = _decimal_hyp2f1(*exact)
                elif z < 0 < bottom and not (tops[0] <= 0 and tops[0] == int(tops[0])):
                    value = z.exp() * _decimal_series([bottom - tops[0]], bottom, -z)  # Kummer's transformation
                else:
                    value = _decimal_series(tops, bottom, z)
            except ArithmeticError:
                break
            if previous is not None and abs(value - previous) * 10**14 <= abs(value) and (value or digits > 1000):
                return complex(abs(value).ln(decimal.Context(20)), math.pi * (value < 0))
            previous = value
    return complex(math.nan)


def _by_decimals(*arguments: Array) -> Array:
    """`_decimal_log` entry by entry. It stops at the first failure, as the caller then raises."""
    logs = np.zeros(len(arguments[0]), complex)
    for position, point in enumerate(zip(*arguments, strict=True)):
        logs[position] = _decimal_log(*map(float, point))
        if np.isnan(logs[position]):
            break
    return logs
