"""Sums of products in 150 digits, for regressions whose factor floats cannot hold well enough.

They are kept as text, which has a fixed size, and which every way of saving or sending a statistic can carry. The
empty text says that they were not computed.
"""

import functools
from collections.abc import Sequence

import numpy as np

from workbench.codegen.support.decimal_arithmetic import _InDecimals, _with_digits
from workbench.codegen.support.decimal_elementary import _D
from workbench.codegen.support.inputs import Array

_PRODUCT_DIGITS = 150


def _decimal_products(table: Array, weights: Array) -> str:
    """The weighted sums of products of a column of ones and the table's columns."""
    rows = _InDecimals.numbers(np.column_stack([np.ones(len(table)), table]))
    with _with_digits(_PRODUCT_DIGITS):
        weighted = rows.T if weights is None else rows.T * _InDecimals.numbers(weights)
        return " ".join(map(str, (weighted @ rows).flat))


def _merged_products(parts: Sequence[str]) -> str:
    if not all(parts):
        return ""
    with _with_digits(_PRODUCT_DIGITS):
        return " ".join(str(sum(map(_D, entries))) for entries in zip(*map(str.split, parts), strict=True))


@functools.lru_cache(4)
def _decimal_mean_and_root(products: str) -> tuple[Array, Array]:
    """The columns' means, and a factor R of their scatter R'R, by Cholesky's method with pivoting."""
    entries = np.array([_D(entry) for entry in products.split()])
    sums = entries.reshape(round(len(entries) ** 0.5), -1)
    with _with_digits(_PRODUCT_DIGITS):
        mean = sums[0, 1:] / (sums[0, 0] or 1)
        rest = sums[1:, 1:] - np.outer(mean, sums[0, 1:])
        sizes = np.array([square or _D(1) for square in sums.diagonal()[1:]])
        root = np.full(rest.shape, _D(0))
        for row in root:
            shares = rest.diagonal() / sizes
            pivot = shares.argmax()
            if shares[pivot] < _D(10) ** (15 - _PRODUCT_DIGITS):  # what is left is rounding
                break
            row[:] = rest[pivot] / rest[pivot, pivot].sqrt()
            rest = rest - np.outer(row, row)
    return mean, root
