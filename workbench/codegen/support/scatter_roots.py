"""Centred moments of several features in square-root form, for regressions and covariances.

A sum of squares of residuals cancels if it is put together from the features' own sums of products. Here those are
kept as a factor R, with R'R the scatter. Its few rows stand for the centred observations: a residual is formed in
each row first, and squared afterwards. Where it costs little, the sums of products are kept in decimals as well, for
the slow path of a guarded formula.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from workbench.codegen.support.decimal_arithmetic import _backed
from workbench.codegen.support.decimal_moments import _decimal_mean_and_root, _decimal_products, _merged_products
from workbench.codegen.support.inputs import Array, _float
from workbench.codegen.support.log_space import _times
from workbench.codegen.support.reductions import _per_row, _Rows

_FEW_PRODUCTS = 4000  # take under a millisecond in decimals
_MOST_PRODUCTS = 300_000  # are taken in decimals if the columns are nearly dependent


class _ScatterRoot(NamedTuple):
    """The total weight, and the features' means and factor side by side. Feature k starts at column `starts[k]`."""

    weight: Array
    starts: Array
    mean: Array
    root: Array
    products: str

    def mean_of(self, feature: int) -> Array:
        return self._columns(self.mean, 0, feature)

    def rows_of(self, feature: int) -> Array:
        return self._columns(self.root, 1, feature)

    def _columns(self, floats: Array, position: int, feature: int) -> Array:
        own = ..., slice(self.starts[feature], self.starts[feature + 1])
        if not self.products:
            return floats[own]
        return _backed(floats[own], lambda: _decimal_mean_and_root(self.products)[position][own])


def _compressed(rows: Array) -> Array:
    """At most as many rows as columns, with the same sums of products. Cholesky's factor serves if it loses little."""
    if len(rows) <= rows.shape[1]:
        return rows
    gram = rows.T @ rows
    varying = np.flatnonzero(gram.diagonal())
    factor, failed = scipy.linalg.lapack.dpotrf(gram[np.ix_(varying, varying)]) if len(varying) else (gram, True)
    if failed or not (factor.diagonal() ** 2 > 1e-3 * gram.diagonal()[varying]).all():
        return np.linalg.qr(rows, "r")
    root = np.zeros((len(varying), len(gram)))
    root[:, varying] = factor
    return root


def _centred_rows(table: Array, weights: Array) -> tuple[Array, Array]:
    """The mean of the rows, and their deviations from it, each times the root of its positive weight, if any."""
    if not len(table):
        return np.zeros(table.shape[1]), table
    origin = table[0 if weights is None else weights.argmax()]  # a constant column then becomes exactly 0
    deviations = table - origin
    shift = (
        np.full(len(table), 1 / len(table)) @ deviations if weights is None else weights / weights.sum() @ deviations
    )
    deviations -= shift
    return origin + shift, deviations if weights is None else deviations * np.sqrt(weights)[:, None]


def _scatter_root(features: Sequence[Array], weight: Array, rows: _Rows) -> _ScatterRoot:
    columns = [_float(_per_row(feature, rows)) for feature in features]
    table, weights = np.concatenate(columns, 1) if len(columns) > 1 else columns[0], rows.weights
    if weight is not None:
        weights = _per_row(weight, rows)[:, 0] if weights is None else _times(weights, _per_row(weight, rows)[:, 0])
    if weights is not None:
        table, weights = table[weights != 0], weights[weights != 0]
    mean, deviations = _centred_rows(table, weights)
    starts = np.cumsum([0, *(column.shape[1] for column in columns)])
    root, work = _compressed(deviations), table.size * table.shape[1]
    is_worth_it = work <= _FEW_PRODUCTS or (work <= _MOST_PRODUCTS and _is_nearly_singular(root))
    products = _decimal_products(table, weights) if is_worth_it and not rows.first else ""
    return _ScatterRoot(rows.n if weights is None else weights.sum(), starts, mean, root, products)


def _is_nearly_singular(root: Array) -> bool:
    """Whether the columns that vary are so nearly dependent that a fit may lose half of its digits."""
    varying = root[:, root.any(0)]
    if not varying.size or not np.isfinite(varying).all():
        return False
    return len(varying) < varying.shape[1] or np.linalg.cond(varying / abs(varying).max(0)) > 1e5


def _merged_roots(parts: Sequence[_ScatterRoot]) -> _ScatterRoot | None:
    """The rows of all the parts' factors, and one more for the offset of each part's mean."""
    if parts[0] is None:
        return None
    weights, starts, means, roots, products = zip(*parts, strict=True)
    masses = _float(weights)
    mean, between = _centred_rows(np.array(means)[masses != 0], masses[masses != 0])
    root = _compressed(np.concatenate([*roots, between]))
    return _ScatterRoot(masses.sum(), starts[0], mean, root, _merged_products(products))
