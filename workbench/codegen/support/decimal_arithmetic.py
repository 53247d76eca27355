"""The slow path of a guarded formula: the same code on arrays of decimals, with more digits until its bound is met."""

import decimal
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from workbench.codegen.support.decimal_elementary import (
    _D,
    _decimal_expm1,
    _decimal_gammaln,
    _decimal_ln,
    _decimal_log1p,
    _decimal_log_expm1,
    _decimal_logaddexp,
    _decimal_pi,
    _decimal_power,
)
from workbench.codegen.support.inputs import Array

_SUM_DIGITS = 80


class _LostDigits(ValueError):
    """The result depends on digits that a number which is held as a float does not have."""


class _Refined(np.ndarray):
    """Floats that can give the decimals which they were rounded from. What is computed from them cannot."""

    decimals: Callable[[], Array] | None = None

    def __array_wrap__(self, array: Array, context: object = None, return_scalar: bool = False) -> Array:
        return np.asarray(array)[()]


def _backed(floats: Array, decimals: Callable[[], Array]) -> _Refined:
    refined = np.asarray(floats, float).view(_Refined)
    refined.decimals = decimals
    return refined


def _with_digits(digits: int) -> Any:
    return decimal.localcontext(decimal.Context(digits, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX, traps=[]))


def _entrywise(function: Callable, *arguments: Array) -> Array:
    def of_numbers(*numbers: Any) -> _D:
        return function(*map(_D, numbers))

    return np.frompyfunc(of_numbers, len(arguments), 1)(*arguments)


def _on_entries(function: Callable) -> Any:
    return staticmethod(functools.partial(_entrywise, function))


def _checked_ln(x: _D) -> _D:
    """The log of a number that has left even the range of decimals is not known."""
    flags = decimal.getcontext().flags
    has_left = (flags[decimal.Overflow] or flags[decimal.Underflow]) and (x.is_zero() or x.is_infinite())
    return _D("NaN") if has_left else _decimal_ln(x)


def _share_of_rounding(x: _D) -> _D:
    """About 1 or -1, in no pattern, so that the errors of an array's entries do not cancel as the entries may."""
    return (1 if hash(x) % 7 < 4 else -1) * (_D(hash(x) % 401) + 600) / 1000


class _InDecimals:
    """The arithmetic of the slow path.

    Some numbers exist only as floats, such as a sum over the data or a quadrature. They are counted as they are met,
    and the one whose count is `shaken` is moved by its rounding error, which shows how much that error matters.
    """

    inf = _D("Infinity")
    log, log1p, gammaln = _on_entries(_checked_ln), _on_entries(_decimal_log1p), _on_entries(_decimal_gammaln)
    exp, expm1, sqrt = _on_entries(_D.exp), _on_entries(_decimal_expm1), _on_entries(_D.sqrt)
    power, logaddexp = _on_entries(_decimal_power), _on_entries(_decimal_logaddexp)
    log_expm1, numbers = _on_entries(_decimal_log_expm1), _on_entries(_D)
    ratio, number = _on_entries(_D.__truediv__), _D
    times = _on_entries(lambda factor, logarithm: factor * logarithm if factor else factor)

    def __init__(self, shaken: int = 0, nudged: int = 0) -> None:
        self.shaken, self.met = shaken, 0
        self.nudged, self.arguments = nudged, 0
        self.refined: list[Array] = []

    @property
    def pi(self) -> _D:
        return _decimal_pi()

    def read(self, values: Array) -> Array:
        """An argument as decimals. Labels and conditions stay as they are."""
        if getattr(values, "decimals", None) is not None:
            self.refined.append(values.decimals())
            return self.refined[-1]
        return self.numbers(np.asarray(values)) if np.asarray(values).dtype.kind == "f" else values

    def _is_refined(self, values: Array) -> bool:
        return any(values is known for known in self.refined)

    def rounded(self, values: Array, error: str = "4e-16") -> Array:
        if self._is_refined(values):
            return values
        self.met += 1
        if self.met != self.shaken:
            return values
        return _entrywise(lambda x: x * (1 + _D(error) * _share_of_rounding(x)), values)

    def counted(self, values: Array, fractional: Array) -> Array:
        """A weighted count. It is rounded if it is huge, or if some of the weight is `fractional`."""

        def is_whole(count: _D, fractional: _D) -> bool:
            return not fractional and abs(count) < 2**53 and count == count.to_integral_value()

        is_exact = np.asarray(_entrywise(is_whole, values, fractional), bool)
        shaken: Array = values if is_exact.all() else np.where(is_exact, values, self.rounded(values))
        return shaken[()] if isinstance(shaken, np.ndarray) and not shaken.ndim else shaken

    def given(self, values: Array) -> Array:
        """A real argument. These are counted too, and the one that is `nudged` is moved by a rounding."""
        self.arguments += 1
        return values * (1 + _D("1e-16")) if self.arguments == self.nudged else values

    def roughly(self, values: Array) -> Array:
        """A total of summands in which terms have cancelled in part."""
        return self.rounded(values, "3e-14")

    def averaged(self, values: Array) -> Array:
        """A float mean is the exact mean of data that were rounded otherwise, which the promise allows.

        That holds only while no other argument claims to be exact for the data as they are.
        """
        return self.rounded(values) if self.refined else values

    def rounded_by_column(self, values: Array) -> Array:
        """A rounded matrix in which an entry's error is relative to the largest of its column."""
        if self._is_refined(values):
            return values
        shares = self.numbers(2 * np.sin(np.arange(values.size).reshape(values.shape) ** 2 + 0.5))  # of no pattern
        largest = abs(values).max(0, initial=0)
        return values + shares * (self.rounded(largest) - largest)

    def either(self, in_floats: Callable, in_decimals: Callable | None, *arguments: Array) -> Any:
        """A routine's decimal form. Where that is missing, or gives up, its rounded float form stands in."""
        if in_decimals is not None:
            try:
                if getattr(in_decimals, "takes_arrays", False):
                    return in_decimals(*arguments)
                return _entrywise(in_decimals, *arguments)
            except ArithmeticError:
                pass
        floats = [self._as_floats(argument) for argument in arguments]
        return self.rounded(self.numbers(in_floats(*floats)), "4e-15")

    special = either

    def _as_floats(self, values: Array) -> Array:
        if np.asarray(values).dtype != object:
            return values
        return np.asarray(self.rounded(values, "2e-16"), float)

    @staticmethod
    def relative(error: Array, values: Array) -> Array:
        most = _D(10) ** (decimal.getcontext().prec - 3)
        return _entrywise(lambda top, x: top / x if abs(top) < most * abs(x) else _D("NaN"), error, values)

    @staticmethod
    def gamma_slope(values: Array) -> Array:
        def slope(x: _D) -> _D:
            return 3 * max(x.adjusted(), 1) + 1 / (x if x > 0 else abs(x - x.to_integral_value()))

        return _entrywise(slope, values)


@np.errstate(all="ignore")
def _in_decimals(formula: Callable, fixed: tuple, by_row: tuple, tolerance: float, floor: int | None) -> Array:
    """The formula's value as floats, or else an error that says why it cannot be had.

    An error is measured against an entry's size or the `floor`, whichever is larger. None is the largest entry.
    """

    def run(xp: _InDecimals) -> tuple[Array, ...]:
        results = formula(xp, *map(xp.read, fixed))
        return results(*map(xp.read, by_row)) if by_row else results

    def distance(exact: Array, arithmetics: list[_InDecimals]) -> Array:
        others = [run(each)[0] for each in arithmetics]
        return sum(np.where(other == exact, 0, np.asarray(abs(other - exact), float)) for other in others)

    earlier = None
    for digits in (40, 100, 400, 800):
        with _with_digits(digits) as context:
            exact, *errors = run(xp := _InDecimals())
            values, unit = np.asarray(exact, float), _D(10) ** (15 - digits) if context.flags[decimal.Inexact] else 0
            room = np.maximum(abs(values), np.max(abs(values)) if floor is None else floor)
            settled = np.asarray(sum(map(abs, errors)) * unit if unit else 0, float) <= room
            if digits == 800:  # an exact 0 under a log or a relative bound never settles, but it stays as it is
                settled |= values == earlier
            if not settled.all():
                earlier = values
                continue
            moved = distance(exact, [_InDecimals(count + 1) for count in range(xp.met)])
            allowed = tolerance * room
            if not np.all(moved <= allowed):  # no more is promised than the arguments' own rounding allows
                allowed = allowed + 16 * distance(exact, [_InDecimals(0, count + 1) for count in range(xp.arguments)])
        if not np.all(moved <= allowed):
            raise _LostDigits(
                "large terms cancel in this result, and one of them is known only as a float: a sum over the data, a "
                "quadrature or a special function. Centring the data, or dropping dependent columns, may avoid that"
                ". If it came from a statistic, call update or log_evidence on the data"
            )
        return values[()]
    raise ValueError("the formula has no value at these arguments, or its terms cancel beyond 800 digits")


def _decimal_totals(formula: Callable, rows: Any, fixed: tuple, by_row: tuple) -> list[Array]:
    """For a block of rows, the total weight and the weighted sum of each of the formula's results."""
    xp = _InDecimals()
    weights = xp.read(np.ones(rows.length) if rows.weights is None else rows.weights)
    with _with_digits(_SUM_DIGITS):
        totals, seen = [weights.sum()], weights > 0
        results = formula(xp, *map(xp.read, fixed))
        for values in results(*map(xp.read, by_row)) if by_row else results:
            totals.append(np.tensordot(weights[seen], values[seen], 1) if np.ndim(values) > 1 else totals[0] * values)
    if xp.met:
        raise _LostDigits("large terms cancel in this result, and one of them is known only as a float")
    return totals


def _added_totals(*parts: list[Array]) -> list[Array]:
    with _with_digits(_SUM_DIGITS):
        return [sum(column) for column in zip(*parts, strict=True)]


def _refined(statistic: Any, fields: tuple[str, ...], totals: list[Array]) -> Any:
    """The statistic, with these fields backed by their decimal totals."""

    def backed(floats: Array, total: Array) -> _Refined:
        return _backed(floats, functools.partial(np.array, total, object))

    waiting = iter(totals)
    refined: Any
    for field in fields:
        own = getattr(statistic, field)
        if isinstance(own, tuple):
            refined = type(own)(*map(backed, own, _decimal_moments(*(next(waiting) for _ in own))))
        else:
            refined = backed(own, next(waiting))
        statistic = statistic._replace(**{field: refined})
    return statistic


def _decimal_moments(weight: Array, left: Array, right: Array, products: Array) -> tuple[Array, ...]:
    """The weight, the two means and the scatter, from raw sums. A scatter within their rounding is 0."""
    with _with_digits(_SUM_DIGITS):
        mean_u, mean_v = (_entrywise(lambda top, mass: top / (mass or 1), part, weight) for part in (left, right))
        scatter, noise = products - mean_u * right, abs(products) * _D(10) ** (10 - _SUM_DIGITS)
        return weight, mean_u, mean_v, _entrywise(lambda x, least: x * (abs(x) > least), scatter, noise)
