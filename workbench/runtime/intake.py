"""The one door for data: whatever a user gives becomes a NumPy array here, or is refused by name.

The runtime imports these routines, and `workbench generate` copies them into each module, which is why their names
are private. They know frames, Arrow columns, sparse matrices and Dask collections by their methods, and import none.
"""

from collections.abc import Iterable, Iterator, Mapping
from importlib import import_module
from typing import Any

import numpy as np

Array = Any  # a NumPy array or number; as an argument, whatever `_read` reads

_NUMBERS = frozenset({float, int, bool, np.float64, np.int64})
_NEVER_REAL = (str, bytes, complex, np.complexfloating, np.datetime64, np.timedelta64, np.void)


def _entry(name: str, index: Iterable[int | np.integer], first: int = 0) -> str:
    """An entry as messages name it, such as x[3, 1]. Rows are counted from `first`."""
    positions = [int(position) + (first if axis == 0 else 0) for axis, position in enumerate(index)]
    return f"{name}{positions}" if positions else name


def _has(value: object, attribute: str) -> bool:
    """Whether the value's class has the attribute. A frame itself has one for each of its columns, too."""
    return hasattr(type(value), attribute)


def _is_collection(value: object) -> bool:
    """Whether the value holds entries in some order. Text, mappings and sets do not count."""
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | set | frozenset)


def _is_real(kind: type) -> bool:
    return hasattr(kind, "__float__") and not issubclass(kind, _NEVER_REAL)


def _array(name: str, value: Array) -> Array:
    """The value as an array of real numbers, copied only if it must be. A missing entry is NaN, or is refused."""
    if type(value) is np.ndarray and value.dtype.kind in "fiub" and value.dtype.isnative:
        return value
    if isinstance(value, np.ndarray) and getattr(value, "inverse", None) is not None:  # a posterior's own matrix
        return value
    array = _read(name, value)
    if array.dtype.kind in "fiub":
        return array if array.dtype.isnative else array.astype(float)
    entries = array.astype(object)
    if not all(map(_is_real, set(map(type, entries.flat)))):
        index, entry = next(item for item in np.ndenumerate(entries) if not _is_real(type(item[1])))
        raise ValueError(f"{_entry(name, index)} is {entry!r}, which is not a real number")
    try:
        return entries.astype(float)
    except (OverflowError, TypeError) as error:
        raise ValueError(f"{name} has an entry that a float cannot hold: {error}") from None


def _read(name: str, value: Array) -> Array:
    """The value as an array whose entries keep their meaning: no mask is dropped, no number rounded or made text."""
    if type(value) in _NUMBERS:
        return np.asarray(value)
    if _has(value, "__dask_graph__"):
        value = value.compute()
    if _has(value, "toarray"):  # a sparse matrix
        value = value.toarray()
    if _has(value, "to_frame") and getattr(value.dtype, "fields", None):  # a polars struct is a frame in one column
        value = value.struct.unnest()
    if _has(value, "columns") and _has(value, "__array__") and len(value.columns):
        return _read_frame(name, value)
    if _has(value, "to_pylist") and value.null_count:  # Arrow puts another value for a null in a dictionary column
        value = value.to_pylist()
    if _is_collection(value) and not _has(value, "__array__"):
        return _read_list(name, value if isinstance(value, list | tuple) else list(value))
    array = np.asarray(value)
    if array.dtype.kind in "mM" and array.size:
        first = f"{_entry(name, [0] * array.ndim)} is {array.flat[0]!r}"
        raise ValueError(
            f"{first}, which is not a real number: give dates and durations as numbers of some unit, "
            "or tell a process their unit by `dated` or `in_steps`"
        )
    if _has(value, "filled") and np.ma.is_masked(value):
        return np.where(value.mask, np.array(np.nan if array.dtype.kind in "fiub" else None), array)
    holds_rows = array.dtype == object and array.ndim == 1 and array.size and _is_collection(array[0])
    return _read_list(name, list(array)) if holds_rows else array


def _read_frame(name: str, frame: Array) -> Array:
    """Each column is read on its own, since a frame would cast them all to one type, and a date to a number."""
    columns = frame.items() if _has(frame, "items") else ((label, frame[label]) for label in _labels_of(frame)[1])
    return _read_list(name, [_read(f"{name}[{label!r}]", column) for label, column in columns]).swapaxes(0, 1)


def _read_list(name: str, items: Array) -> Array:
    kinds = set(map(type, items))
    if kinds <= {list, tuple}:
        kinds = {type(entry) for row in items for entry in row}
    if not kinds <= _NUMBERS | {str}:
        items = [
            _read(f"{name}[{k}]", item) if _is_collection(item) or _has(item, "toarray") else item
            for k, item in enumerate(items)
        ]
    try:
        array = np.asarray(items)
    except ValueError:
        lengths = [len(row) if isinstance(row, list | tuple) else np.size(row) for row in items]
        row = next((row for row, length in enumerate(lengths) if length != lengths[0]), None)
        if row is None:
            raise ValueError(f"the rows of {name} differ in shape") from None
        raise ValueError(f"{name}[{row}] has {lengths[row]} entries, but {name}[0] has {lengths[0]}") from None
    may_be_rounded = array.dtype.kind == "f" and kinds != {float} and (abs(array) >= np.float64(2**53)).any()
    return np.array(items, object) if may_be_rounded or array.dtype.kind not in "fiubO" else array


def _exact_slices(weights: Array) -> Iterator[Array]:
    """Arrays that add up to the weights, largest first. In each, every sum of entries and every difference is exact."""
    rest = weights
    while True:
        unit = max(2.0 ** (np.frexp(rest.sum())[1] - 52), 5e-324)
        leading = np.floor(rest / unit) * unit
        yield leading
        if not (rest := rest - leading).any() or not np.isfinite(rest).all():
            return


def _labels_of(value: Array) -> tuple[Array, Array]:
    """The labels of a series' or a frame's rows, as a pandas index, and of its columns, as a list. Each may be None."""
    if isinstance(value, list | tuple):
        return None, _labels_of_rows(value)
    if _has(value, "to_frame") and getattr(value.dtype, "fields", None):  # a polars struct
        return None, [field.name for field in value.dtype.fields]
    rows = value.index if _has(value, "reindex") and _has(value, "index") else None
    if not (_has(value, "columns") and _has(value, "__array__")):
        return rows, None
    return rows, list(value.column_names if _has(value, "column_names") else value.columns)


def _labels_of_rows(rows: Array) -> Array:
    """The column names of a list of pandas series or frames, each of which is one observation."""
    if not (rows and _has(rows[0], "reindex")):
        return None
    columns: dict[str, list] = {}
    for row in rows:
        if _has(row, "reindex") and row.ndim == 1:
            columns = _agreed(columns, "each row", list(row.index))
        elif _has(row, "reindex"):
            columns = _agreed(columns, "each row", list(row.columns))
            _require_same_order({"the first matrix": rows[0].index, "another": row.index})
    return columns.get("each row")


def _listed(values: dict[str, Array]) -> dict[str, Array]:
    """The same arguments, with each iterator read into a list, so that it can be looked at more than once."""
    return {name: list(value) if _has(value, "__next__") else value for name, value in values.items()}


def _misplaced(first: list, second: list) -> Array:
    """The labels that stand at one position in the first list, and at another in the second.

    The labels 0, 1, 2, ... are what pandas gives by default, so they only count against their own rearrangement.
    """
    shared = set(first) & set(second)
    if len(shared) < len(first) and list(range(len(first))) in (first, second):
        return []
    return [
        label for pair in zip(first, second, strict=True) if pair[0] != pair[1] for label in shared.intersection(pair)
    ]


def _agreed(columns: dict[str, list], name: str, labels: Array) -> dict[str, list]:
    """The column names of each argument so far, with this one's added. Names that contradict them are refused."""
    if labels is None:
        return columns
    labels = [int(label) if isinstance(label, int | np.integer) else str(label) for label in labels]
    before = columns.get(name, [])
    renamed = any(isinstance(a, str) and isinstance(b, str) and a != b for a, b in zip(before, labels, strict=False))
    for other, known in columns.items():
        if (renamed and other == name) or (len(known) == len(labels) and _misplaced(known, labels)):
            earlier = "earlier they were" if other == name else f"those of {other} are"
            raise ValueError(
                f"the columns of {name} are {_shown(labels)}, but {earlier} {_shown(known)}: "
                "give the same names in the same order, or a plain array to go by position"
            )
    is_default = labels == list(range(len(labels)))
    return columns if before and (is_default or len(labels) < len(before)) else columns | {name: labels}


def _shown(labels: list) -> str:
    return repr(labels) if len(labels) <= 12 else f"{repr(labels[:12])[:-1]}, ...]"


def _in_same_rows(values: dict[str, Array]) -> dict[str, Array]:
    """Arguments that each have a row for every observation, with Dask collections computed together.

    Rows are paired by position, so pandas indexes that would pair them otherwise are refused.
    """
    indexes = {name: value.index for name, value in values.items() if _has(value, "reindex") and _has(value, "index")}
    lazy = {name: value for name, value in values.items() if _has(value, "__dask_graph__")}
    if lazy and len(lazy) + len(indexes) > 1:
        (computed,) = import_module("dask").compute(_partitions(lazy))
        for name, parts in computed.items():
            values = values | {name: np.concatenate([_read(name, part) for part in parts if len(part)] or [[]])}
            if _has(parts[0], "reindex"):
                indexes[name] = parts[0].index.append([part.index for part in parts[1:]])
    _require_same_order(indexes)
    return values


def _require_same_order(indexes: dict[str, Array]) -> None:
    for position, (name, index) in enumerate(indexes.items()):
        for other, earlier in list(indexes.items())[:position]:
            if len(index) == len(earlier) and not index.equals(earlier):
                for label in _misplaced(earlier.tolist(), index.tolist()):
                    raise ValueError(
                        f"{other} and {name} have the row {label!r} of their indexes in different places: "
                        "take both from one frame, or give a plain array to pair them by position"
                    )


def _partitions(collections: dict[str, Array]) -> dict[str, list]:
    """Each Dask collection as delayed blocks of whole rows, to be computed together.

    A shuffle leaves its rows in no fixed order, so the columns of one frame must share one shuffle. Dask's optimiser
    would give each column a shuffle of its own, and is therefore left out where there is one.
    """
    collections = {name: _in_whole_rows(name, value) for name, value in collections.items()}
    shuffles = {name: _shuffles(value) for name, value in collections.items()} if len(collections) > 1 else {}
    comparable = {name: steps for name, steps in shuffles.items() if steps or _has(collections[name], "to_dask_array")}
    if len(set(comparable.values())) > 1:
        raise ValueError(
            f"{' and '.join(comparable)} come from different Dask shuffles, so their rows need not match: "
            "give them as columns of one frame, and do not convert them to arrays"
        )
    return {name: _delayed(value, optimise=not any(shuffles.values())) for name, value in collections.items()}


def _in_whole_rows(name: str, collection: Array) -> Array:
    """A Dask frame as it is, and a Dask array in chunks that split no row."""
    if _has(collection, "to_dask_array"):
        return collection
    if not _has(collection, "rechunk"):
        raise TypeError(f"{name} must be a Dask array, Series or DataFrame, not a {type(collection).__name__}")
    if max(collection.numblocks[1:], default=1) == 1:
        return collection
    measured = collection.copy().compute_chunk_sizes() if np.isnan(collection.shape).any() else collection
    return measured.rechunk(dict.fromkeys(range(1, measured.ndim), -1))


def _delayed(collection: Array, optimise: bool) -> list:
    blocks = collection.to_delayed(optimize_graph=optimise)
    return list(blocks.ravel()) if isinstance(blocks, np.ndarray) else blocks


def _shuffles(collection: Array) -> frozenset[str]:
    """The names of the steps that shuffle a collection's rows, but for the scratch steps, whose names are random."""
    tasks = _delayed(collection, optimise=False)[0].dask
    steps = {str(key[0] if isinstance(key, tuple) else key) for key in tasks}
    return frozenset(step for step in steps if "shuffle-" in step and not step.startswith("shuffle-partition"))


def _admitted(
    model: dict[str, Any], sample: dict[str, Array], given: dict[str, Array], columns: dict[str, list]
) -> tuple[Array, dict[str, Array], dict[str, list]]:
    """A call's sample and keywords as arrays, and the column names that they and `columns` agree on.

    `model` is a module's MODEL. `sample` holds the observations under their name, or is empty. A sparse matrix is
    left as it is, for a routine that can use it.
    """
    parts, axes = _sample_parts(model, sample), _axes(model, given)
    values = _listed(given | parts)
    columns = _columns_agreed(model, values, list(parts), columns)
    by_row = [*parts, *(name for name in axes if getattr(values[name], "ndim", 0) == axes[name] + 1)]
    values |= _in_same_rows({name: values[name] for name in by_row})
    for name in [*parts, *axes]:
        values[name] = values[name] if _has(values[name], "tocoo") else _array(name, values[name])
    arrays = tuple(values[name] for name in parts)
    return arrays[0] if len(arrays) == 1 else arrays, {name: values[name] for name in given}, columns


def _observed(model: dict[str, Any]) -> list[str]:
    return [name for name, variable in model["variables"].items() if variable["role"] == "observed"]


def _sample_parts(model: dict[str, Any], sample: dict[str, Array]) -> dict[str, Array]:
    """The observations of each observed variable. If there are several, the sample is a tuple of them."""
    observed = _observed(model)
    if len(observed) == 1 or not sample:
        return sample
    ((name, value),) = sample.items()
    return dict(zip(observed, _parts(name, value, len(observed)), strict=True))


def _parts(name: str, value: Array, count: int) -> Array:
    if not isinstance(value, tuple | list) or len(value) != count:
        raise ValueError(f"{name} must be a tuple of {count} arrays, one for each observed variable")
    return value


def _axes(model: dict[str, Any], given: dict[str, Array]) -> dict[str, int]:
    """For each keyword that holds data, the number of axes that one value of it has."""
    variables, options = model["variables"], model["options"]
    axes = {name: ("scalar", "vector", "matrix").index(variables[name]["shape"]) for name in given if name in variables}
    optional = {options["weights"]: 0, options["blocks"]: 1}
    return axes | {name: count for name, count in optional.items() if given.get(name) is not None}


def _columns_agreed(
    model: dict[str, Any], values: dict[str, Array], parts: list[str], columns: dict[str, list]
) -> dict[str, list]:
    """`_agreed` for every argument whose last axis runs over coordinates. `parts` name the sample's arrays."""
    observed = [model["variables"][name] for name in _observed(model)]
    for name, axes in _axes(model, {name: values[name] for name in values if name not in parts}).items():
        rows, names = _labels_of(values[name]) if axes else (None, None)
        columns = _agreed(columns, name, rows if names is None else names)
        if axes == 2 and rows is not None and len(set(model["variables"][name].get("axes", ()))) == 2:
            columns = _agreed(columns, f"the transpose of {name}", rows)  # they are some other argument's columns
        elif axes == 2 and rows is not None:
            _agreed({name: columns[name]}, f"the transpose of {name}", rows)
        if names is None and rows is not None and observed[0]["coding"] == "labels":
            _agreed({"the labels in the sample": list(range(len(rows)))}, name, rows)
            for position, label in enumerate(rows):
                if isinstance(label, int | np.integer) and 0 <= label < len(rows) and label != position:
                    raise ValueError(
                        f"{name} has the label {label} at position {position}, but the sample's labels are positions "
                        "from 0: number both from 0, or give a plain array"
                    )
    for name, variable in zip(parts, observed, strict=False):
        if variable["shape"] != "scalar" or model["structure"]["kind"] == "atoms":
            is_table = variable["coding"] not in ("labels", "cells")
            columns = _agreed(columns, name, _labels_of(values[name])[1] if is_table else None)
    return columns
