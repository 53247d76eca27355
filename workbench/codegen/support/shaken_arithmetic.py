"""Matrix formulas at the least precision that gives enough digits.

A formula is evaluated once as it stands, and three times with every intermediate result shaken by several times its
rounding error. If the results differ by too much, it is evaluated again: in long floats, and then in ever longer
decimals. Every value has two last axes, which for a number have length 1; rows or draws come before them.
"""

import decimal
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import scipy

from workbench.codegen.support.decimal_elementary import _decimal_gammaln, _decimal_ln, _decimal_pi
from workbench.codegen.support.inputs import Array

_PRECISIONS = (np.float64, np.longdouble, 40, 80, 160, 400, 1000)  # a kind of float, or a number of digits
_SHAKEN_TOLERANCE = 3e-10


class _Shaken:
    """The operations of a formula, at one precision. With a generator, `rounded` shakes its argument."""

    def __init__(self, precision: Any, rng: np.random.Generator | None = None) -> None:
        self.is_decimal, self.rng = isinstance(precision, int), rng
        self.kind = object if self.is_decimal else precision
        self.step = decimal.Decimal(10) ** (-1 - precision) if self.is_decimal else np.finfo(precision).eps / 500

    def given(self, value: Any) -> Array:
        """An array of floats, or an exact sum of them."""
        if isinstance(value, tuple):
            return self.rounded(sum(map(self._converted, reversed(value))))
        return self.rounded(self._converted(value))

    def _converted(self, value: Array) -> Array:
        if self.is_decimal:
            return np.frompyfunc(decimal.Decimal, 1, 1)(np.asarray(value, float))
        return np.asarray(value, self.kind)

    def rounded(self, value: Array) -> Array:
        if self.rng is None:
            return value
        return value + value * (self.rng.integers(-1000, 1001, value.shape).astype(self.kind) * self.step)

    def number(self, top: int, bottom: int = 1) -> Array:
        return self._from_decimals(np.array([[decimal.Decimal(top) / bottom]]))

    def _from_decimals(self, values: Array) -> Array:
        return values if self.is_decimal else values.astype(str).astype(self.kind)

    def pi(self) -> Array:
        return self._from_decimals(np.array([[_decimal_pi()]]))

    def eye(self, size: int) -> Array:
        return self._converted(np.eye(size))

    def T(self, matrix: Array) -> Array:
        return matrix.swapaxes(-1, -2)

    def trace(self, matrix: Array) -> Array:
        return matrix.diagonal(0, -2, -1).sum(-1, keepdims=True)[..., None]

    def between(self, products: Array, middle: Array) -> Array:
        """The sum of A C B over the rows, from the sums of the products A[j, a] B[b, k] on the axes (j, a, b, k)."""
        return np.tensordot(products, middle, ((1, 2), (0, 1)))

    def log(self, value: Array) -> Array:
        return np.frompyfunc(_decimal_ln, 1, 1)(value) if self.is_decimal else np.log(value)

    def exp(self, value: Array) -> Array:
        return np.exp(value)

    def log_gamma(self, value: Array) -> Array:
        if self.kind is np.float64:
            return scipy.special.gammaln(value)
        if not (value > 0).all():
            return value * self._converted(np.nan)
        return self._from_decimals(np.frompyfunc(lambda x: _decimal_gammaln(decimal.Decimal(str(x))), 1, 1)(value))

    def log_multigamma(self, value: Array, size: int) -> Array:
        gammas = sum(self.rounded(self.log_gamma(value - self.number(k, 2))) for k in range(size))
        return gammas + self.number(size * (size - 1), 4) * self.log(self.pi())

    def _swept(self, matrix: Array, invert: bool) -> tuple[Array, Array]:
        """The pivots of a definite matrix and, with `invert`, its inverse. A pivot that is not positive gives NaN."""
        rest, pivots = matrix.copy(), []
        for k in range(matrix.shape[-1]):
            at = k if invert else 0
            pivot = rest[..., at : at + 1, at : at + 1]
            pivots.append(np.where(pivot > 0, pivot, self._converted([np.nan])))
            row, column = rest[..., at : at + 1, :] / pivots[-1], rest[..., :, at : at + 1]
            swept = rest - column * row
            if invert:
                swept[..., k : k + 1, :], swept[..., :, k : k + 1] = row, -column / pivots[-1]
                swept[..., k : k + 1, k : k + 1] = 1 / pivots[-1]
            rest = swept if invert else swept[..., 1:, 1:]
        return np.array(pivots), rest

    def inverse(self, matrix: Array) -> Array:
        return self._swept(matrix, True)[1]

    def log_det(self, matrix: Array) -> Array:
        return self.rounded(self.log(self._swept(matrix, False)[0])).sum(0)


def _has_settled(plain: Array, shaken: Array, is_log: bool, tolerance: float) -> Array:
    """For each matrix. An entry is measured against itself, and a thousandth of the largest in its row or column."""
    sizes = abs(plain)
    floor = 1 if is_log else 1e-3 * np.minimum(sizes.max(-1, keepdims=True), sizes.max(-2, keepdims=True))
    return (abs(plain - shaken) <= tolerance * (sizes + floor)).all((-1, -2))


def _at_precision(formula: Callable, values: Mapping[str, Any], precision: Any, seed: int | None) -> list[Array]:
    digits = precision if isinstance(precision, int) else 40
    with decimal.localcontext(decimal.Context(digits, traps=[])), np.errstate(all="ignore"):
        xp = _Shaken(precision, None if seed is None else np.random.default_rng(seed))
        numbers = {name: value if isinstance(value, int) else xp.given(value) for name, value in values.items()}
        return [result.astype(float) for result in formula(xp, numbers)]


def _with_enough_digits(
    formula: Callable,
    fixed: Mapping[str, Any],
    by_row: Mapping[str, Array],
    is_log: bool = False,
    tolerance: float = _SHAKEN_TOLERANCE,
) -> list[Array]:
    """The results of a formula, each with a first axis for the rows: of length 1, if no value is given by row."""
    waiting = np.arange(max(map(len, by_row.values()), default=1))
    results: list[Array] = []
    for precision in _PRECISIONS:
        values = {**fixed, **{name: rows[waiting] for name, rows in by_row.items()}}
        plain = _at_precision(formula, values, precision, None)
        results = results or [np.empty((len(waiting), *result.shape[-2:])) for result in plain]
        is_right = np.ones(len(waiting), bool)
        for seed in (seed for seed in range(3) if is_right.any()):
            for pair in zip(plain, _at_precision(formula, values, precision, seed), strict=True):
                is_right &= _has_settled(*pair, is_log, tolerance)
        for result, found in zip(results, plain, strict=True):
            result[waiting] = found
        waiting = waiting[~is_right]
        if not len(waiting):
            return results
    raise ValueError("the result cannot be computed: a matrix is singular, or a number is too large for float64")
