"""The statistic of a Dask array or DataFrame: one task for each block of rows, merged in a tree."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from workbench.runtime.intake import (
    _admitted,
    _array,
    _axes,
    _columns_agreed,
    _has,
    _listed,
    _partitions,
    _require_same_order,
    _sample_parts,
)
from workbench.runtime.kept_data import Columns
from workbench.runtime.modules import Generated

_FAN_IN = 16
Piece = tuple[Any, slice]  # a block of rows, perhaps delayed, and the rows of it that are wanted


def is_sharded(data: object) -> bool:
    """Whether a sample, or one of its parts, is a Dask collection."""
    return any(_has(part, "__dask_graph__") for part in (data if isinstance(data, tuple) else [data]))


def sharded_statistic(
    model: Generated, data: object, given: dict[str, Any], columns: Columns, size: int | None
) -> tuple[tuple[Any, ...], dict[str, Any], Columns]:
    """The statistic, the keywords that all rows share, and the column names that were seen.

    Weights, and known variables that differ by observation, may be Dask collections or anything else with rows.
    """
    import dask

    description = model.module.MODEL
    parts, given = _listed(_sample_parts(description, {model.sample_name: data})), _listed(given)
    columns = _columns_agreed(description, given | parts, list(parts), columns)
    values = {name: value for name, value in (given | parts).items() if value is not None}
    as_they_are = [name for name, value in values.items() if is_sharded(value) or _has(value, "iloc")]
    values |= {name: _array(name, value) for name, value in values.items() if name not in as_they_are}
    axes = _axes(description, given)
    by_row = [*parts, *(name for name in axes if values[name].ndim > axes[name])]
    common = {name: _array(name, values[name]) for name in axes if name not in by_row}

    frames = [name for name in by_row if _has(values[name], "to_dask_array")]
    indexes = {name: values[name].index for name in by_row if _has(values[name], "reindex") and name not in frames}
    blocks = _aligned({name: values[name] for name in by_row})
    shared = dask.delayed((model, common, list(parts), size), traverse=False)
    tasks = [dask.delayed(_summarise)(shared, first, pieces) for first, pieces in blocks]
    while len(tasks) > 1:
        tasks = [dask.delayed(_merge)(shared, *tasks[k : k + _FAN_IN]) for k in range(0, len(tasks), _FAN_IN)]
    compared = [dask.delayed(_have_one_index)(pieces) for _, pieces in blocks if len(frames) + len(indexes) > 1]
    statistic, *alike = dask.compute(tasks[0], *compared)
    if not all(alike):  # a block alone does not show whether its labels stand in another block
        _require_same_order({name: values[name].index.compute() for name in frames} | indexes)
    return model.module.merge(statistic), common, columns


def _have_one_index(pieces: dict[str, list[Piece]]) -> bool:
    """Whether the frames and series of a block have the same row labels."""
    labelled = [each for each in pieces.values() if _has(each[0][0], "reindex")]
    parts = [[block.index[rows] for block, rows in each] for each in labelled]
    first, *others = (own[0].append(own[1:]) for own in parts)
    return all(first.equals(other) for other in others)


def _aligned(arguments: Mapping[str, Any]) -> list[tuple[int, dict[str, list[Piece]]]]:
    """For each block of the first Dask collection, its first row and the pieces of every argument that cover it."""
    import dask

    lazy = {name: value for name, value in arguments.items() if is_sharded(value)}
    blocks = _partitions(lazy)
    lengths = {name: value.chunks[0] if _has(value, "rechunk") else [np.nan] for name, value in lazy.items()}
    unknown = {name: list(map(dask.delayed(len), blocks[name])) for name in lazy if np.isnan(lengths[name]).any()}
    lengths |= dask.compute(unknown)[0]
    starts = {name: np.cumsum([0, *each]).tolist() for name, each in lengths.items()}
    bounds = starts[next(iter(lazy))]
    for name, value in arguments.items():
        count = starts[name][-1] if name in lazy else len(value)
        if count != bounds[-1]:
            raise ValueError(f"{name} has {count} rows, but there are {bounds[-1]} observations")

    def pieces(name: str, low: int, high: int) -> list[Piece]:
        if name not in lazy:
            return [(_rows(arguments[name], slice(low, high)), slice(None))]
        own = starts[name]
        first = min(bisect_right(own, low), len(own) - 1) - 1
        covering = range(first, max(bisect_left(own, high), first + 1))
        return [(blocks[name][k], slice(max(low - own[k], 0), high - own[k])) for k in covering]

    spans = [(low, high) for low, high in pairwise(bounds) if low < high] or [(0, 0)]
    return [(low, {name: pieces(name, low, high) for name in arguments}) for low, high in spans]


def _summarise(shared: tuple[Any, ...], first: int, pieces: dict[str, list[Piece]]) -> tuple[Any, ...]:
    model, common, parts, size = shared
    try:
        rows = {name: _joined(name, each) for name, each in pieces.items()}
        sample = tuple(rows.pop(name) for name in parts)
        x, values, _ = _admitted(
            model.module.MODEL, {model.sample_name: sample if len(parts) > 1 else sample[0]}, rows, {}
        )
        weights = values.pop(model.options["weights"], None)
        return _plain(model.call("statistic", [x], common | values, weights=weights, size=size))
    except ValueError as error:
        raise ValueError(f"counting from row {first}: {error}") from None


def _rows(block: Any, rows: slice) -> Any:
    return block.iloc[rows] if _has(block, "iloc") else block[rows]


def _joined(name: str, pieces: list[Piece]) -> object:
    """The pieces as one block. A single piece of a frame keeps its index, which the door compares with the others'."""
    taken = [_rows(block, rows) for block, rows in pieces]
    return taken[0] if len(taken) == 1 else np.concatenate([_array(name, part) for part in taken])


def _merge(shared: tuple[Any, ...], *statistics: tuple[Any, ...]) -> tuple[Any, ...]:
    model, *_ = shared
    return _plain(model.module.merge(*statistics))


def _plain(value: Any) -> Any:
    """A statistic without the module's own tuple classes, which another process could not import."""
    return tuple(map(_plain, value)) if isinstance(value, tuple) else value
