"""Sums, extremes and centred moments over the observations, a block at a time."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from workbench.codegen.support.inputs import _EXACT, _FEW, _INDEX, Array, _array, _check, _float, _labels, _unsigned_max

_BLOCK_BYTES = 1 << 21  # a block and its temporaries stay in cache
_IN_CACHE = 1 << 15  # labels, which `bincount` reads twice


class _Rows(NamedTuple):
    """A block of observations: where it starts, how many rows it has, their weights, and the total weight."""

    first: int
    length: int
    weights: Array
    n: float


_ALL_ROWS = _Rows(0, 0, None, 0.0)  # for work that only needs to know where its rows start


def _blocks(weights: Array, arrays: tuple[Array, ...], width: float) -> Iterator[tuple[Any, ...]]:
    """Each block's rows and its part of each array. Work on a row takes `width` times the row's own memory."""
    count = len(arrays[0])
    if weights is not None:
        weights = _array("weights", weights)
        if weights.shape != (count,):
            raise ValueError(f"weights has shape {weights.shape}, but there are {count} observations")
    row = arrays[0][:1]
    fit = _BLOCK_BYTES / (width * (8 * row.size if row.dtype.kind == "f" else row.nbytes) or 1)
    step = int(max(fit, min(256, 8 * fit), 1))  # long rows share the cost of a block, as far as memory allows
    for first in range(0, max(count, 1), step):
        length = min(step, count - first)
        if weights is None:
            rows = _Rows(first, length, None, float(length))
        else:
            part = _float(_check("weights", weights[first : first + step], first, at_least=0))
            rows = _Rows(first, length, part, part.sum())
        yield rows, *[array[first : first + step] if array.ndim > 1 else array for array in arrays]


def _reduce(
    summarise: Callable, merge: Callable, weights: Array, *arrays: Array, width: float = 1, only_adds: bool = False
) -> Any:
    """If `summarise` `only_adds` up the rows, flags without weights are read once and need no memory."""
    if only_adds and weights is None and arrays[0].dtype.kind == "b":
        width /= 8
    parts: list[Any] = []
    for block in _blocks(weights, arrays, width):
        parts.append(summarise(*block))
        if len(parts) == 32:
            parts = [merge(*parts)]
    return merge(*parts) if len(parts) > 1 else parts[0]


def _each(formula: Callable, *arrays: Array, width: float = 1) -> Array:
    """One number for each observation."""
    if len(arrays[0]) == 1:
        return np.array(formula(_ALL_ROWS, *arrays), float).ravel()
    result = np.empty((len(arrays[0]), 1))
    if arrays[0].size * width <= 4096:
        result[:] = formula(_ALL_ROWS, *arrays)
        return result[:, 0]
    width *= 8 * (1 if arrays[0].dtype.kind == "f" else 8 / arrays[0].itemsize)
    with np.errstate(all="ignore"):
        for rows, *parts in _blocks(None, arrays, width):
            result[rows.first : rows.first + rows.length] = formula(rows, *parts)
    return result[:, 0]


def _tabulated(formula: Callable, x: Array, *known: Array, width: float = 1) -> Array:
    """The same for whole numbers: if they are many and small, each value is computed once."""
    if x.size > 256 and x.shape[1] == 1 and x.dtype.kind != "f" and all(array.ndim < 2 for array in known):
        high = _unsigned_max(x)
        if high < min(len(x) // 4, _EXACT[x.itemsize]):
            low = int(x[:_FEW].min() and x.min())  # a 0 among the first few saves a pass
            try:
                table = _each(formula, np.arange(low, high + 1)[:, None], *known, width=width)
            except ValueError:  # some value between the ends is outside the domain: see whether it occurs
                return _each(formula, x, *known, width=width)
            return np.concatenate([np.zeros(low), table]).take(x[:, 0].astype(np.intp, copy=False), mode="wrap")
    return _each(formula, x, *known, width=width)


def _require_possible(name: str, possible: Array, rows: _Rows) -> None:
    impossible = ~_per_row(np.asarray(possible), rows)[:, 0] & (rows.weights is None or rows.weights > 0)
    if impossible.any():
        row = rows.first + impossible.argmax()
        raise ValueError(f"{name}[{row}] is impossible: its likelihood is 0 at every value of the parameter")


def _total(values: Array, rows: _Rows) -> Array:
    if np.ndim(values) < 2:  # the same in every row
        return rows.n * values
    if rows.weights is not None:
        seen = slice(None) if rows.weights.all() else rows.weights > 0
        return _column_sums((rows.weights[seen] * values[seen].T).T)
    if values.dtype.kind == "b":
        return _count_true(values)
    if values.dtype.kind == "f":
        return _column_sums(_float(values))
    if values.size == len(values):
        return np.array(
            np.einsum("i->", values.ravel(), dtype=np.int64, casting="unsafe"), float, ndmin=values.ndim - 1
        )
    if len(values) >= 4096 and values.flags.c_contiguous:  # NumPy adds long rows faster than short ones
        even = len(values) - len(values) % 64
        folded = values[:even].reshape(even // 64, 64, *values.shape[1:]).sum(0, dtype=np.int64)
        return _float(folded.sum(0) + values[even:].sum(0, dtype=np.int64))
    return _float(np.einsum("i...->...", values, dtype=np.int64, casting="unsafe"))


def _has_fraction(rows: _Rows) -> Array:
    """A column that says which rows have a weight that is not whole; or 0, if none has."""
    if rows.weights is None or not (flags := np.floor(rows.weights) != rows.weights).any():
        return 0.0
    return flags[:, None]


def _column_sums(values: Array) -> Array:
    """Sums of floats over the first axis. They are added 16 at a time, so that rounding errors do not pile up."""
    if len(values) <= 16 or values.flags.f_contiguous:  # NumPy adds such columns pairwise
        return values.sum(0)
    even = len(values) - len(values) % 16
    folded = values[:even].reshape(16, even // 16, *values.shape[1:]).sum(0)
    return _column_sums(folded) + values[even:].sum(0)


def _count_true(flags: Array) -> Array:
    """Column sums of booleans. Up to 255 long rows are added as bytes at a time, which cannot overflow."""
    count, width = flags.shape
    if flags.flags.f_contiguous and count > 16 * width:
        return _float([np.count_nonzero(column) for column in flags.T])
    fold = count // 255 + 1
    even, as_bytes = count - count % fold, flags.view(np.uint8)
    folded = np.add.reduce(as_bytes[:even].reshape(even // fold, fold * width), 0, np.uint8)
    return _float(np.add.reduce(np.concatenate([folded.reshape(fold, width), as_bytes[even:]]), 0, np.uint32))


def _label_counts(name: str, labels: Array, rows: _Rows, size: int) -> Array:
    """The weight of each label. Labels are checked here, where counting them has mostly done that already."""
    if rows.weights is None and labels.dtype is _INDEX and size <= _IN_CACHE // 8:
        try:
            parts = [np.bincount(labels[k : k + _IN_CACHE, 0], None, size) for k in range(0, len(labels), _IN_CACHE)]
            if all(len(part) == size for part in parts):
                return _float(sum(parts, np.zeros(size, np.intp)))
        except (ValueError, MemoryError):  # a label is negative, or huge
            pass
    return _float(np.bincount(_labels(name, labels, rows.first, size)[:, 0], rows.weights, size))


def _per_row(values: Array, rows: Any) -> Array:
    return values if np.ndim(values) > 1 else np.broadcast_to(values, (rows.length, np.size(values)))


def _largest(values: Array, rows: _Rows) -> Array:
    values = _per_row(values, rows)
    return (values if rows.weights is None else values[rows.weights > 0]).max(0, initial=-np.inf)


def _smallest(values: Array, rows: _Rows) -> Array:
    return -_largest(-values, rows)


def _ratio(top: Array, bottom: Array) -> Array:
    """A weighted mean, which is taken as 0 where there is no weight."""
    return top / (bottom + (bottom == 0))


class _Moments(NamedTuple):
    """Of two features u and v: the total weight, their means, and the weighted sum of (u - mean)(v - mean)."""

    weight: Array
    left: Array
    right: Array
    scatter: Array


def _moments(u: Array, v: Array, weight: Array, rows: _Rows, outer: bool = False) -> _Moments:
    if rows.weights is not None:
        weight = rows.weights[:, None] * (1.0 if weight is None else weight)
    mass = rows.n if weight is None else _total(weight, plain := rows._replace(weights=None, n=rows.length))

    def average(values: Array) -> Array:
        return _ratio(_total(values, rows) if weight is None else _total(weight * values, plain), mass)

    def centred(values: Array) -> tuple[Array, Array]:
        values = _per_row(values, rows)
        mean = average(values)
        gaps = values - mean
        if (abs(gaps[:4]) < 1e-6 * abs(mean)).any():  # the mean's own rounding error may be much of the spread
            mean = mean + average(gaps)
            gaps = values - mean
        return mean, gaps

    if v is u and weight is None and not outer and np.shape(u)[1:] == (1,) and len(u) > 4096:
        mean, squares = average(u), np.vdot(u, u)
        if mass * mean[0] ** 2 < 0.9 * squares < np.inf:  # raw squares then lose under a digit, and save a pass
            return _Moments(mass, mean, mean, squares - mass * mean**2)
    mean_u, left = centred(u)
    mean_v, right = (mean_u, left) if v is u else centred(v)
    if weight is not None:
        left = weight * left
    if outer:
        return _Moments(mass, mean_u, mean_v, left.T @ right)
    if left.shape[1] == right.shape[1] == 1:
        return _Moments(mass, mean_u, mean_v, np.array([np.vdot(left, right)]))
    return _Moments(mass, mean_u, mean_v, np.einsum("i...,i...->...", left, right))


def _merged_moments(parts: tuple[Any, ...]) -> Any:
    """Chan's merge: the scatter within the parts plus the scatter of their means."""
    if parts[0] is None:
        return None
    masses, means_u, means_v, scatters = zip(*parts, strict=True)
    count, scatter = len(parts), sum(scatters)
    weight = np.array(np.broadcast_arrays(*masses)).reshape(count, -1)
    u, v = (np.array(np.broadcast_arrays(*means)) for means in (means_u, means_v))
    mass, mean_u, mean_v, between = _moments(u, v, weight, _Rows(0, count, None, count), np.ndim(scatter) == 2)
    return _Moments(mass, mean_u, mean_v, scatter + between)


def _merged(combine: Callable, parts: tuple[Any, ...]) -> Array:
    result = parts[0]
    for part in () if result is None else parts[1:]:
        result = combine(result, part)
    return result


def _columns(statistics: tuple[Any, ...], digest: str, completed: Callable = tuple) -> list[tuple[Any, ...]]:
    """The statistics, field by field. Each starts with its model's digest and its size."""
    if not statistics or any(
        not isinstance(statistic, tuple) or statistic[:1] != (digest,) for statistic in statistics
    ):
        raise ValueError("merge takes one or more statistics of this model")
    columns = list(zip(*map(completed, statistics), strict=True))
    if len(set(columns[1])) > 1:
        raise ValueError(f"the statistics have different numbers of coordinates: {sorted(set(columns[1]))}")
    return columns


def _with_defaults(statistic: Any, **defaults: Array) -> Any:
    return statistic._replace(**{name: value for name, value in defaults.items() if getattr(statistic, name) is None})


def _own(statistic: Any, digest: str) -> int:
    """The size of a statistic, which must be this model's."""
    if not (isinstance(statistic, tuple) and getattr(statistic, "model", None) == digest):
        raise ValueError("expected a Statistic of this model, from `statistic` or `merge`")
    return statistic[1]
