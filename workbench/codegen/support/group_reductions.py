"""The reductions of a sample for many groups in one pass. Each result has a row for each group."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from workbench.codegen.support.inputs import Array, _array, _float, _labels, _whole
from workbench.codegen.support.law_interface import _Law
from workbench.codegen.support.outputs import _finite
from workbench.codegen.support.quantiles import _Level
from workbench.codegen.support.reductions import _BLOCK_BYTES, _blocks, _Moments, _per_row, _ratio
from workbench.codegen.support.tree_paths import _leaves

_SHORT_SUM = 64  # so many floats are added one by one


class _GroupedRows(NamedTuple):
    """As `_Rows`, with the total weight of each group, the group of each row, and the most rows that a group has."""

    first: int
    length: int
    weights: Array
    n: Array
    groups: Array
    longest: int


def _reduce_groups(
    summarise: Callable, merge: Callable, groups: Array, count: int, weights: Array, *arrays: Array, width: float = 1
) -> tuple[Array, ...]:
    count, groups = _whole("count", count, 0), _array("groups", groups)
    if groups.shape != (len(arrays[0]),):
        raise ValueError(f"the groups have shape {groups.shape}, but there are {len(arrays[0])} observations")
    groups, table = _labels("groups", groups, 0, count), None
    width = min(width, _BLOCK_BYTES / (128 * max(count * arrays[0][:1].size, 1)))  # a block costs a row for each group
    for rows, *parts in _blocks(weights, arrays, width):
        own = groups[rows.first : rows.first + rows.length]
        sizes = np.bincount(own, minlength=count)
        grouped = _GroupedRows(
            rows.first, rows.length, rows.weights, _float(sizes)[:, None], own, int(sizes.max(initial=0))
        )
        if rows.weights is not None:
            grouped = grouped._replace(n=_sums_by_group(rows.weights[:, None], grouped))
        part = summarise(grouped, *parts)
        table = part if table is None else merge(table, part)
    return tuple(table or ())


def _sums_by_group(values: Array, rows: _GroupedRows) -> Array:
    """A long sum of floats is split into leading parts, which add up exactly, and remainders too small to matter."""
    count, width = len(rows.n), values.shape[1]
    cells = rows.groups if width == 1 else (rows.groups[:, None] * width + np.arange(width)).ravel()

    def added(numbers: Array) -> Array:
        return _float(np.bincount(cells, numbers.ravel(), count * width)).reshape(count, width)

    if rows.longest <= _SHORT_SUM or values.dtype.kind != "f":
        return added(values)
    values = _float(values)
    bounds = added(abs(values))
    if not (bounds < 1e300).all():
        return added(values)
    pivots = np.ldexp(4.0, np.frexp(bounds)[1]).take(rows.groups, 0)
    leading = (values + pivots) - pivots
    return added(leading) + added(values - leading)


def _group_total(values: Array, rows: _GroupedRows) -> Array:
    if np.ndim(values) < 2:
        return rows.n * values
    if rows.weights is not None:
        values = np.where(rows.weights[:, None] > 0, rows.weights[:, None] * values, 0.0)
    return _sums_by_group(values, rows)


def _group_label_counts(name: str, labels: Array, rows: _GroupedRows, size: int) -> Array:
    return _counts_by_group(_labels(name, labels, rows.first, size), rows, size)


def _counts_by_group(labels: Array, rows: _GroupedRows, size: int) -> Array:
    cells = rows._replace(groups=rows.groups * size + labels[:, 0], n=np.empty(len(rows.n) * size))
    weights = np.ones(rows.length, bool) if rows.weights is None else rows.weights
    return _sums_by_group(weights[:, None], cells).reshape(-1, size)


def _group_turn_counts(cells: Array, rows: _GroupedRows, size: int) -> tuple[Array, Array]:
    counts = _counts_by_group(_leaves(cells[:, 0], size)[:, None], rows, 2 * size + 2)
    for level in range(size.bit_length(), 0, -1):
        start, stop = 1 << (level - 1), min(1 << level, size + 1)
        counts[:, start:stop] = counts[:, 2 * start : 2 * stop : 2] + counts[:, 2 * start + 1 : 2 * stop : 2]
    return counts[:, 2::2], counts[:, 3::2]


def _group_largest(values: Array, rows: _GroupedRows) -> Array:
    values, seen = _per_row(values, rows), slice(None) if rows.weights is None else rows.weights > 0
    largest = np.full((len(rows.n), values.shape[1]), -np.inf)
    np.maximum.at(largest, rows.groups[seen], values[seen])
    return largest


def _group_smallest(values: Array, rows: _GroupedRows) -> Array:
    return -_group_largest(-values, rows)


def _group_moments(u: Array, v: Array, weight: Array, rows: _GroupedRows) -> _Moments:
    mass = rows.n if weight is None else _group_total(weight, rows)

    def total(values: Array) -> Array:
        return _group_total(values if weight is None else weight * values, rows)

    def deviations(values: Array) -> tuple[Array, Array, Array]:
        """The means, the gaps from them, and the sums of their squares."""
        values = _per_row(values, rows)
        mean = _ratio(total(values), mass)
        gaps = values - mean.take(rows.groups, 0)
        squares = total(gaps * gaps)
        if ((squares > 0) & (squares < 1e-12 * mass * mean * mean)).any():  # the mean's rounding may be the spread
            shift = _ratio(total(gaps), mass)
            mean, gaps = mean + shift, gaps - shift.take(rows.groups, 0)
            squares = total(gaps * gaps)
        return mean, gaps, squares

    mean_u, left, squares = deviations(u)
    if v is u:
        return _Moments(mass, mean_u, mean_u, squares)
    mean_v, right, _ = deviations(v)
    return _Moments(mass, mean_u, mean_v, total(left * right))


def _paired_moments(first: Sequence[Array], second: Sequence[Array]) -> _Moments:
    """Chan's merge, group by group. A mean moves from the heavier side, so that a light one cannot round it."""
    weight = first[0] + second[0]
    shares = _ratio(first[0], weight), _ratio(second[0], weight)
    gaps = [second[k] - first[k] for k in (1, 2)]
    left, right = (
        np.where(shares[0] >= shares[1], first[k] + shares[1] * gap, second[k] - shares[0] * gap)
        for k, gap in zip((1, 2), gaps, strict=True)
    )
    return _Moments(weight, left, right, first[3] + second[3] + first[0] * shares[1] * gaps[0] * gaps[1])


def _group_count(table: Sequence[Array]) -> int:
    """The number of groups in a table of statistics, whose first column holds their total weights."""
    if not np.all(table[0] > 0):
        raise ValueError("each group must have an observation: leave the others out, as they keep their prior")
    return len(table[0])


def _for_groups(name: str, values: Array, count: int, *length: int) -> Array:
    """A result as a fresh array with a row, or a number, for each group."""
    result = np.empty((count, *(max(each, 0) for each in length or (1,))))
    result[...] = values
    return _finite(name, result if length else result[:, 0])


def _logs_for_groups(values: Array, table: Sequence[Array]) -> Array:
    logs = np.array(np.broadcast_to(values, (len(table[0]), 1))[:, 0])
    if not np.isfinite(logs).all() and (not (logs < np.inf).all() or any(np.isposinf(c).any() for c in table)):
        raise ValueError("a log evidence is not a number: the data are impossible, or too large for float64")
    return logs


@np.errstate(all="ignore")
def _group_summaries(
    laws: Sequence[tuple[_Law, tuple[int, ...]]], count: int, question: str, *arguments: _Level
) -> list[Any]:
    """As `_summaries`, for laws whose parameters have a row for each group. A frozen law is that of each entry."""
    found = []
    for law, own in laws:
        shape = (count, *(max(length, 0) for length in own))
        if question == "frozen":
            found.append((law.marginal() if hasattr(law, "marginal") else law).frozen(shape if own else (count, 1)))
        else:
            answer = np.broadcast_to(getattr(law, question)(*arguments), shape if own else (count, 1))
            found.append(np.array(answer).reshape(shape))
    return found
