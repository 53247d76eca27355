"""Runs a formula in floats, and again in decimals at the entries where the floats may have lost its digits.

A formula takes an arithmetic `xp` and its arguments. It returns its value, followed by the quantities whose rounding
enters that value: their sizes add up to a running error bound (Higham, Accuracy and Stability, section 3.3).
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from workbench.codegen.support.decimal_arithmetic import _in_decimals
from workbench.codegen.support.gamma_ratios import _gammaln
from workbench.codegen.support.inputs import Array
from workbench.codegen.support.log_space import _log_expm1, _times

_ROUNDING = 1e-15  # the relative error of a short chain of float operations, with room to spare


class _InFloats:
    """The arithmetic of the ordinary path."""

    pi, inf = np.pi, np.inf
    log, log1p, exp, expm1, sqrt, power = np.log, np.log1p, np.exp, np.expm1, np.sqrt, np.power
    ratio, times, gammaln = operator.truediv, staticmethod(_times), staticmethod(_gammaln)

    @staticmethod
    def number(digits: str) -> float:
        value = float(digits)
        return value if 1e-300 < abs(value) < 1e300 else math.nan

    @staticmethod
    def rounded(values: Array) -> Array:
        return values

    given = numbers = averaged = roughly = rounded_by_column = rounded

    @staticmethod
    def counted(values: Array, fractional: Array) -> Array:
        return values

    @staticmethod
    def either(in_floats: Callable, in_decimals: Callable | None, *arguments: Array) -> Any:
        return in_floats(*arguments)

    @staticmethod
    @np.errstate(all="ignore")
    def special(in_floats: Callable, in_decimals: Callable | None, *arguments: Array) -> Any:
        """The same for a routine that copes with its own overflow and underflow."""
        return in_floats(*arguments)

    @staticmethod
    @np.errstate(all="ignore")
    def logaddexp(left: Array, right: Array) -> Array:
        return np.logaddexp(left, right)

    @staticmethod
    @np.errstate(all="ignore")
    def log_expm1(exponent: Array) -> Array:
        return _log_expm1(exponent)

    @staticmethod
    def relative(error: Array, values: Array) -> Array:
        """An error relative to the values. It is NaN where they may have no correct digit, and so no useful bound."""
        share = error / values
        return share if isinstance(share, float) and abs(share) < 1e13 else np.where(abs(share) < 1e13, share, np.nan)

    @staticmethod
    def gamma_slope(values: Array) -> Array:
        """A bound on the derivative of log Gamma."""
        is_positive = values > 0
        to_pole = values if np.all(is_positive) else np.where(is_positive, values, abs(values - np.rint(values)))
        return np.log(1 + abs(values)) + 1 / to_pole


def _rising_error(start: Array) -> Array:
    """The size of the two logs that `_log_rising` subtracts, which it does only below 10,000."""
    return 10 * start / (1 + abs(start) / 10000)


class _Guarded:
    """A formula whose value is right within `tolerance` times its size, or times `floor` if that is larger.

    If it has arguments that differ by row, the formula returns a function of those, which is called for each block.
    If it is `entrywise`, a single row is given to it as a number, which NumPy handles far faster than an array.
    """

    def __init__(
        self, formula: Callable, *fixed: Array, tolerance: float = 1e-8, floor: int = 1, entrywise: bool = False
    ) -> None:
        self.formula, self.fixed, self.tolerance, self.floor = formula, fixed, tolerance, floor
        self.entrywise = entrywise
        self.prepared: Any = None

    @np.errstate(all="ignore", over="raise", under="raise")
    def __call__(self, *by_row: Array) -> Array:
        try:
            if self.prepared is None:
                self.prepared = self.formula(_InFloats, *self.fixed)
            if self.entrywise and by_row[0].size == 1:
                results = self.prepared(by_row[0].flat[0])
            else:
                results = self.prepared(*by_row) if by_row else self.prepared
        except (FloatingPointError, OverflowError):
            return self._by_halves(by_row)
        if self.floor and sum(map(_length, results)) < self.floor * self.tolerance / _ROUNDING:
            return results[0]  # most calls end here, where nothing is large enough to matter
        return self._mended(results, by_row)

    @np.errstate(all="ignore")
    def _mended(self, results: tuple[Array, ...], by_row: tuple[Array, ...]) -> Array:
        values, *errors = results
        room = np.maximum(abs(values), self.floor) * (self.tolerance / _ROUNDING)
        trusted = sum(map(abs, errors)) <= room
        if trusted.all():
            return values
        if not any(np.ndim(array) > 1 for array in by_row) or np.ndim(values) < 2:
            return self._exactly(by_row)
        doubtful = ~np.broadcast_to(trusted, values.shape).reshape(len(values), -1).all(1)
        values = np.array(values)
        values[doubtful] = self._exactly(_of_rows(by_row, doubtful))
        return values

    def _by_halves(self, by_row: tuple[Array, ...]) -> Array:
        """Something left the range of floats. NumPy does not say where, so bisection finds the rows."""
        count = max([len(array) for array in by_row if np.ndim(array) > 1], default=1)
        if count <= 4 or self.prepared is None:
            return self._exactly(by_row)
        return np.concatenate([self(*_of_rows(by_row, half)) for half in np.array_split(np.arange(count), 2)])

    def _exactly(self, by_row: tuple[Array, ...]) -> Array:
        return _in_decimals(self.formula, self.fixed, by_row, self.tolerance, self.floor)


def _length(values: Array) -> float:
    """The Euclidean length of a number or an array, which no entry's size exceeds."""
    if isinstance(values, (float, int)):
        return math.fabs(values)
    return abs(values.item()) if values.size == 1 else math.sqrt(np.vdot(values, values))


def _of_rows(arrays: tuple[Array, ...], chosen: Array) -> tuple[Array, ...]:
    return tuple(array[chosen] if np.ndim(array) > 1 and len(array) > 1 else array for array in arrays)


def _right_in_norm(values: Array, errors: tuple[Array, ...], formula: Callable, *fixed: Array) -> Array:
    """The values, if their error bound is small against the largest of them; else the formula's, from decimals."""
    if _ROUNDING * sum(np.max(abs(part)) for part in errors) <= 1e-8 * np.max(abs(values)):
        return values
    return _in_decimals(formula, fixed, (), 1e-8, None)
