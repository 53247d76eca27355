# Written by `workbench generate`. Change the model, not this file.
"""Beta process with Bernoulli features, whose predictive rule is the Indian buffet (Thibaux and Jordan, 2007).

    likelihood(z) = p**z*(1 - p)**(1 - z)
    prior(B) has in p the Lévy density c*(1 - p)**(c - 1)*a[i]/p

After n observations:
    c -> c + n
    a[i] -> c*a[i]/(c + n)

Arguments:
    x: the observations of z: shape (n, atoms), with a column for each atom that some observation counts
    a: hyperparameter; vector, in (0, inf)
    c: hyperparameter; scalar, in (0, inf)
    blocks: the coordinate, from 0, that each atom lies in
    weights: how often each row was seen
    size: the number d of coordinates, if no array shows it

Proved: likelihood.normalized, likelihood.projective, prior.normalized, prior.projective, update.conjugate,
update.projective, update.predictive, projectors.compose, limit.marginals, limit.exists, statistic.sufficient,
statistic.projective, posterior.commutes, censored.commutes, limit.statistic, limit.sufficient, limit.conjugate.

The formulas are what was checked. This code is tested against them, not proved.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, wraps
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

Array = Any  # a NumPy array or number; as an argument, also a list, a frame, or any other iterable
Floats = NDArray[np.float64]

DIGEST = "c6fbaccc3eb47fa40a8cad5755c708218cddb3b637a9585b8d0e43b7c89ed52d"
MODEL: dict[str, Any] = {
    "format": 1,
    "name": "beta_process",
    "identity": "d2ae3186f0545a2baee548c5e923d5cb550a81a98de592c82e7ffe24cbc7b974",
    "system": "Partitions",
    "options": {"weights": "weights", "size": "size", "rng": "rng", "n": "n", "log": "log", "blocks": "blocks"},
    "variables": {
        "z": {"role": "observed", "shape": "scalar", "start": 1, "coding": "values"},
        "p": {"role": "latent", "shape": "scalar", "start": 1},
        "a": {"role": "hyperparameter", "shape": "vector", "start": 1, "additive": True},
        "c": {"role": "hyperparameter", "shape": "scalar", "start": 1},
    },
    "structure": {"kind": "atoms"},
    "claims": {
        "likelihood.normalized": "proved",
        "likelihood.projective": "proved",
        "prior.normalized": "proved",
        "prior.projective": "proved",
        "update.conjugate": "proved",
        "update.projective": "proved",
        "update.predictive": "proved",
        "projectors.compose": "proved",
        "limit.marginals": "proved",
        "limit.exists": "proved",
        "statistic.sufficient": "proved",
        "statistic.projective": "proved",
        "posterior.commutes": "proved",
        "censored.commutes": "proved",
        "limit.statistic": "proved",
        "limit.sufficient": "proved",
        "limit.conjugate": "proved",
    },
    "unavailable": {},
}


class Hyperparameters(NamedTuple):
    """The index of a prior or posterior."""

    a: Floats
    c: float


def _door(sample: str = "") -> Callable:
    """Lists, frames and iterators become arrays before the function sees them. `sample` names its observations."""
    plain = {np.ndarray, np.float64, float, int, bool, type(None)}

    def decorate(function: Callable) -> Callable:
        @wraps(function)
        def admitting(*leading: Array, **given: Array) -> Array:
            first = leading[: bool(sample)]
            if plain.issuperset(map(type, (*first, *given.values()))):
                return function(*leading, **given)
            x, given, _ = _admitted(MODEL, {sample: first[0]} if first else {}, given, {})
            return function(x, *leading[1:], **given) if first else function(*leading, **given)

        return admitting

    return decorate


@_door("x")
def update(x: Array, /, *, a: Array, c: Array, weights: Array = None, size: int | None = None) -> Hyperparameters:
    """The hyperparameters of the atoms that no observation has counted."""
    return posterior(x, a=a, c=c, blocks=0, weights=weights, size=size).hyperparameters


@_door("x")
def log_evidence(
    x: Array, /, *, a: Array, c: Array, blocks: Array = None, weights: Array = None, size: int | None = None
) -> float:
    """The log density of the atoms that were seen, as a point process of blocks and columns."""
    return posterior(x, a=a, c=c, blocks=blocks, weights=weights, size=size).log_evidence


@_door("x")
@np.errstate(all="ignore")
def posterior(
    x: Array, /, *, a: Array, c: Array, blocks: Array = None, weights: Array = None, size: int | None = None
) -> Atoms:
    """The posterior of the atoms, both seen and unseen, and their predictive rule."""
    size = _size(size, ("a", a, 1))
    a = _vector("a", a, size, above=0)
    c = _scalar("c", c, above=0)
    seen = tally(x, blocks=blocks, weights=weights, size=size)
    t1 = seen.n + c
    t2 = np.log(c)
    t4 = c - 1

    def log_intensity(p_value: Array, p_gap_above: Array, p_gap_below: Array, a: Array) -> Array:
        t3 = np.log(p_value)
        t5 = np.log(p_gap_above)
        return np.log(a) + t2 - t3 + _times(t4, t5)

    def log_chance(p_value: Array, p_gap_above: Array, p_gap_below: Array, z: Array) -> Array:
        t6 = np.log(p_value)
        t7 = np.log(p_gap_above)
        return _times(z, t6) + _times(1 - z, t7)

    def log_missed(p: Array) -> Array:
        return np.log1p(-p)

    def count_law(p: Array) -> Array:
        t8 = np.log(p)
        t9 = np.log1p(-p)

        def kernel(z_value: Array) -> Array:
            return z_value * t8 + (1 - z_value) * t9

        return _Geometric(t8 - t9, kernel, 0, 1)

    return Atoms(
        seen,
        Hyperparameters(a=_as_array("a", a * c / t1, size), c=_as_scalar("c", t1)),
        _Jumps(log_intensity, log_chance, log_missed, count_law, vectors=(a,), largest=1, most=1),
    )


@_door("x")
def tally(x: Array, /, *, blocks: Array = None, weights: Array = None, size: int | None = None) -> _Seen:
    """How often each atom was given each count."""
    size = _size(size)
    return _seen("x", x, blocks, weights, size, at_least=0, at_most=1, whole=True)


@_door()
@np.errstate(all="ignore")
def project(index: Any, /, *, a: Array, c: Array, size: int | None = None) -> Hyperparameters:
    """The hyperparameters at a smaller index.

    `index` is a list of groups of blocks, from 0, each of which becomes one block.
    """
    size = _size(size, ("a", a, 1))
    a = _vector("a", a, size, above=0)
    c = _scalar("c", c, above=0)
    projector = _Coarsening(index, size)
    return Hyperparameters(a=projector.vector(a), c=c)


def project_size(index: Any, size: int, /) -> int:
    """The number of coordinates at a smaller index."""
    projector = _Coarsening(index, size)
    return projector.size


# The routines below are the same in every generated module that needs them.


_NUMBERS = frozenset({float, int, bool, np.float64, np.int64})


_NEVER_REAL = (str, bytes, complex, np.complexfloating, np.datetime64, np.timedelta64, np.void)


def _entry(name: str, index: Iterable[int], first: int = 0) -> str:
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
    if _has(value, "__dask_graph__"):
        value = value.compute()
    if _has(value, "toarray"):  # a sparse matrix
        value = value.toarray()
    if _has(value, "columns") and _has(value, "__array__") and len(value.columns):
        return _read_frame(name, value)
    if _has(value, "to_pylist") and value.null_count:  # Arrow puts another value for a null in a dictionary column
        value = value.to_pylist()
    if _is_collection(value) and not _has(value, "__array__"):
        return _read_list(name, value if isinstance(value, list | tuple) else list(value))
    array = np.asarray(value)
    if array.dtype.kind in "mM" and array.size:
        first = f"{_entry(name, [0] * array.ndim)} is {array.flat[0]!r}"
        raise ValueError(f"{first}, which is not a real number: give dates and durations as numbers of some unit")
    if _has(value, "filled") and np.ma.is_masked(value):
        return np.where(value.mask, np.nan if array.dtype.kind in "fiub" else None, array)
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


def _labels_of(value: Array) -> tuple[Array, Array]:
    """The labels of a series' or a frame's rows, as a pandas index, and of its columns, as a list. Each may be None."""
    if isinstance(value, list | tuple):
        return None, _labels_of_rows(value)
    rows = value.index if _has(value, "reindex") and _has(value, "index") else None
    if not (_has(value, "columns") and _has(value, "__array__")):
        return rows, None
    return rows, list(value.column_names if _has(value, "column_names") else value.columns)


def _labels_of_rows(rows: Array) -> Array:
    """The column names of a list of pandas series, each of which is one row."""
    if not (rows and _has(rows[0], "reindex")):
        return None
    columns: dict[str, list] = {}
    for row in rows:
        if _has(row, "reindex") and row.ndim == 1:
            columns = _agreed(columns, "each row", list(row.index))
    return columns.get("each row")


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
    """Arguments that each have a row for every observation, with iterators read and Dask collections computed.

    Rows are paired by position, so pandas indexes that would pair them otherwise are refused.
    """
    values = {name: list(value) if _has(value, "__next__") else value for name, value in values.items()}
    indexes = [(name, value.index) for name, value in values.items() if _has(value, "reindex") and _has(value, "index")]
    for position, (name, index) in enumerate(indexes):
        for other, earlier in indexes[:position]:
            if len(index) == len(earlier) and not index.equals(earlier):
                for label in _misplaced(earlier.tolist(), index.tolist()):
                    raise ValueError(
                        f"{other} and {name} have the row {label!r} of their indexes in different places: "
                        "take both from one frame, or give a plain array to pair them by position"
                    )
    lazy = {name: value for name, value in values.items() if _has(value, "__dask_graph__")}
    if len(lazy) < 2:
        return values
    (computed,) = import_module("dask").compute(_partitions(lazy))
    joined = {name: [_read(name, part) for part in parts if len(part)] for name, parts in computed.items()}
    return values | {name: np.concatenate(parts or [np.empty(0)]) for name, parts in joined.items()}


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
    values = {name: list(value) if _has(value, "__next__") else value for name, value in (given | parts).items()}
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
        if axes == 2 and rows is not None:
            _agreed({name: columns[name]}, f"the transpose of {name}", rows)
        if names is None and rows is not None and observed[0]["coding"] == "labels":
            _agreed({"the labels in the sample": list(range(len(rows)))}, name, rows)
    for name, variable in zip(parts, observed, strict=False):
        if variable["shape"] != "scalar" or model["structure"]["kind"] == "atoms":
            is_table = variable["coding"] not in ("labels", "cells")
            columns = _agreed(columns, name, _labels_of(values[name])[1] if is_table else None)
    return columns


_EXACT = {1: 1 << 7, 2: 1 << 15, 4: 1 << 31, 8: 1 << 40}  # by bytes: below this, not negative, and safe to add up


_FEW = 256  # for so few entries, argmax is done before max has started


_UNSIGNED = {size: np.dtype(f"u{size}") for size in (1, 2, 4, 8)}


_INDEX = np.dtype(np.intp)


_FLOAT = np.dtype(np.float64)


def _float(values: Array) -> Array:
    return np.asarray(values, np.float64)


def _whole(name: str, value: Any, least: int) -> int:
    if not isinstance(value, int | np.integer) or isinstance(value, np.timedelta64) or value < least:
        raise ValueError(f"{name} is {value!r}, but must be an integer that is at least {least}")
    return int(value)


def _size_or_none(size: int | None, *arrays: tuple[str, Array, int]) -> int | None:
    """The number of coordinates: as given, or that of the first (name, array, start) that shows it."""
    if size is not None:
        return _whole("size", size, 1)
    for name, value, start in arrays:
        shape = _array(name, value).shape
        if shape and shape[-1] + start > 1 and shape != (0, 0):
            return shape[-1] + start - 1
    return None


def _size(size: int | None, *arrays: tuple[str, Array, int]) -> int:
    found = _size_or_none(size, *arrays)
    if found is None and not any(np.shape(value)[:1] == (0,) for _, value, _ in arrays):
        raise ValueError("no argument shows the number of coordinates: give size=...")
    return found or 1


def _refuse(name: str, values: Array, good: Array, first: int, axes: int, demand: str, end: Array = None) -> None:
    index = np.unravel_index(np.argmin(good), np.shape(good))
    value = np.broadcast_to(values, np.shape(good))[index].item()
    limit = "" if end is None else f" {np.broadcast_to(end, np.shape(good))[index]:.15g}"
    raise ValueError(f"{_entry(name, index[:axes], first)} is {value!r}, but must be {demand}{limit}")


def _unsigned_max(values: Array) -> int:
    """Read as unsigned, a negative number is huge: one pass bounds both sides."""
    unsigned = values.view(_UNSIGNED[values.itemsize])
    return unsigned.item(unsigned.argmax()) if values.size <= _FEW else int(unsigned.max())


def _check(
    name: str,
    values: Array,
    first: int = 0,
    axes: int = 2,
    *,
    above: Array = None,
    at_least: Array = None,
    below: Array = None,
    at_most: Array = None,
    whole: bool = False,
    among: Array = None,
    total: Array = None,
) -> Array:
    """The values, if all lie in the domain. An error names the first that does not, counting rows from `first`."""
    count, kind = values.size, values.dtype.kind
    if not count:
        return values
    sums = None if total is None else _row_sums(values)  # first, since its work hides the wait for memory
    low: Any = 0
    high: Any = 1 if kind == "b" else None if kind == "f" else _unsigned_max(values)
    if high is None or high >= _EXACT[values.itemsize]:
        if values.dtype is not _FLOAT:
            values = _float(values)
            sums = None if total is None else _row_sums(values)
        if count <= _FEW:
            low, high = values.item(values.argmin()), values.item(values.argmax())
        elif above is at_least is below is at_most is None:
            low = high = np.vdot(values, values)  # finite only if every value is
        else:
            low, high = values.min(), values.max()
    try:
        outside = not (
            (-math.inf < low if above is None else low > above)
            and (high < math.inf if below is None else high < below)
            and (at_least is None or low >= at_least)
            and (at_most is None or high <= at_most)
        )
    except ValueError:  # an end that differs by entry
        outside = True
    if outside or among is not None or (whole and kind == "f" and (np.floor(values) != values).any()):
        ends = {"above": above, "at least": at_least, "below": below, "at most": at_most}
        _check_entries(name, values, first, axes, ends, whole, among)
    if sums is not None:
        good = sums == _exactly(total) if whole else abs(sums - total) <= 1e-6 * abs(total)
        if not good.all():
            _refuse(f"the sum of {name}", sums, good, first, good.ndim - 1, "equal to", total)
    return values


def _row_sums(values: Array) -> Array:
    wide = np.float64 if values.dtype.kind == "f" else np.int64
    return np.einsum("...j->...", values, dtype=wide, casting="unsafe")[..., None]


def _exactly(number: Array) -> Array:
    """A whole float as an integer, against which integers are compared without a conversion."""
    return int(number) if isinstance(number, float) and number.is_integer() and abs(number) < 2**53 else number


def _check_entries(name: str, values: Array, first: int, axes: int, ends: dict, whole: bool, among: Array) -> None:
    compare = {"above": np.greater, "at least": np.greater_equal, "below": np.less, "at most": np.less_equal}
    tests = [(np.isfinite(values), "a finite number", None)]
    tests += [(compare[demand](values, end), demand, end) for demand, end in ends.items() if end is not None]
    if whole and values.dtype.kind == "f":
        tests.append((np.floor(values) == values, "a whole number", None))
    if among is not None:
        tests.append((np.isclose(values[..., None], among, 1e-7, 0).any(-1), f"one of {list(among)}", None))
    failed = [test for test in tests if not test[0].all()]
    if failed:
        good, demand, end = min(failed, key=lambda test: np.argmin(test[0]))
        _refuse(name, values, good, first, axes, demand, end)


def _scalar(name: str, value: Array, rows: int | None = None, **domain: Any) -> Array:
    """One number or, if `rows` is given, one for each row (-1: any number of rows)."""
    if isinstance(value, (float, int)) and len(domain) == ("above" in domain):  # the usual case, without an array
        end = domain.get("above", -math.inf)
        if isinstance(end, (float, int)) and end < value < 1e308:
            return np.float64(value)
    array = _float(_array(name, value))
    if array.ndim == 0 or (array.size == 1 and rows != -1):
        return _check(name, array.reshape(()), 0, 0, **domain)[()]
    if rows is None:
        raise ValueError(f"{name} has shape {array.shape}, but must be one number, the same for every observation")
    if array.shape[1:] not in ((), (1,)) or rows not in (-1, len(array)):
        raise ValueError(f"{name} has shape {array.shape}, but must be one number, or one for each of {rows} rows")
    return _check(name, array.reshape(-1, 1), 0, 1, **domain)


def _vector(name: str, value: Array, length: int, rows: int | None = None, **domain: Any) -> Array:
    """`length` numbers, or one that stands for them all; if `rows` is given, perhaps that for each row."""
    array = value if type(value) is np.ndarray and value.dtype is _FLOAT else _float(_array(name, value))
    if array.shape == (length,):
        return _check(name, array, **domain)
    length = max(length, 0)
    if array.ndim == 0:
        array = np.full(length, array)
    elif array.ndim == 2 and rows in (-1, len(array)) and array.shape[1] in (1, length):
        array = np.broadcast_to(array, (len(array), length))
    elif array.shape != (length,):
        other = "" if rows is None else f" or ({'n' if rows < 0 else rows}, {length})"
        raise ValueError(f"{name} has shape {array.shape}, but must have shape ({length},){other}")
    return _check(name, array, **domain)


def _labels(name: str, values: Array, first: int, size: int) -> Array:
    if values.dtype is _INDEX and values.size and _unsigned_max(values) < size:
        return values
    return _check(name, values, first, 1, at_least=0, at_most=size - 1, whole=True).astype(np.intp)


def _times(factor: Array, logarithm: Array) -> Array:
    """A product in which 0 * log(0) is 0."""
    return np.where(factor == 0, 0.0, factor * logarithm)


def _log_expm1(exponent: Array) -> Array:
    """log |exp(exponent) - 1|."""
    gap = -abs(exponent)
    return np.maximum(exponent, 0) + np.where(gap < -1, np.log1p(-np.exp(gap)), np.log(-np.expm1(gap)))


def _log_sum(logs: Array) -> Array:
    """The log of the sum, along the first axis, of the numbers whose logs are given."""
    top = logs.max(0)
    top = np.where(np.isfinite(top), top, 0)
    return top + np.log(np.exp(logs - top).sum(0))


def _finite(name: str, values: Array) -> Array:
    if not np.isfinite(values).all():
        raise ValueError(f"the new value of {name} is not finite: the data are impossible, or too large for float64")
    return values


def _as_scalar(name: str, value: Array) -> float:
    number = float(np.asarray(value).item())
    return number if math.isfinite(number) else _finite(name, number)


def _as_array(name: str, values: Array, *shape: int) -> Array:
    result = np.empty([max(length, 0) for length in shape])
    result[...] = values
    return _finite(name, result)


def _integers(name: str, values: Array) -> Array:
    """NumPy would turn a float that is too large into any integer."""
    if not np.all(abs(values) < 2.0**63):
        raise ValueError(f"{name} reaches {np.max(abs(values)):.3g}, which is too large for a 64-bit integer")
    return np.asarray(values).astype(np.int64)


def _positions(name: str, index: Array, size: int) -> Array:
    array = _array(name, index)
    if array.ndim != 1 or array.size == 0 or array.dtype.kind == "b":
        raise ValueError(f"{name} must be a non-empty list of positions, from 0")
    positions = _check(name, array, at_least=0, at_most=size - 1, whole=True).astype(np.intp)
    if len(np.unique(positions)) < len(positions):
        raise ValueError(f"{name} has a position twice")
    return positions


class _Coarsening:
    """Merges each group of blocks into one."""

    def __init__(self, index: Any, size: int) -> None:
        self.groups = [_positions(f"index[{number}]", group, size) for number, group in enumerate(index)]
        self.size = len(self.groups)
        if not self.groups or sorted(np.concatenate(self.groups)) != list(range(size)):
            raise ValueError(f"index must be a list of groups that has each of the {size} blocks once")

    def vector(self, values: Array, start: int = 1, merge: Callable = np.add) -> Array:
        merged = []
        for group in self.groups:
            part = values[..., group]
            while (half := part.shape[-1] // 2) > 0:
                part = np.concatenate([merge(part[..., :half], part[..., half : 2 * half]), part[..., 2 * half :]], -1)
            merged.append(part)
        return np.concatenate(merged, -1)

    def labels(self, labels: Array) -> Array:
        coarse = np.repeat(np.arange(self.size), [len(group) for group in self.groups])
        return coarse[np.argsort(np.concatenate(self.groups))][labels]


_NEGLIGIBLE = 40.0  # how far below its peak a log kernel no longer counts


_FAR = 30.0  # on the line: from here on, a kernel's terms may be so large that their sum is rounding


_FARTHEST = 600.0  # the log of the largest gap to an end, and minus that of the least


_AT_ONCE = 4096  # values of a kernel


def _chart(t: Array, low: Array, high: Array) -> tuple[Array, ...]:
    """An increasing map from the line onto (low, high): the point, its gaps to high and low, and the log slope."""
    if low is None and high is None:
        return t, np.inf, np.inf, 0 * t
    t = np.clip(t, -_FARTHEST, _FARTHEST)
    if low is None or high is None:
        gap = np.exp(-t if low is None else t)
        return (high - gap, gap, np.inf, -t) if low is None else (low + gap, np.inf, gap, t)
    above, below = ((high - low) * np.exp(-np.logaddexp(0, sign * t)) for sign in (1, -1))
    return np.where(t < 0, low + below, high - above), above, below, np.log(above) + np.log(below / (high - low))


def _on_line(kernel: Callable, t: Array, low: Array, high: Array) -> Array:
    """The log integrand. Where a gap to an end would leave the floats, it goes on as the power that it falls by."""

    def at(t: Array) -> Array:
        *point, slope = _chart(t, low, high)
        return kernel(*point) + slope

    near = t if low is None and high is None else np.clip(t, -_FARTHEST, _FARTHEST)
    values = at(near)
    if (near != t).any():
        slope = (values - at(near * 0.99)) / (0.01 * _FARTHEST)
        values = np.where(near == t, values, np.where(slope < 0, values + slope * abs(t - near), -np.inf))
    return np.where(np.isfinite(values), values, -np.inf)


def _at_nodes(kernel: Callable, t: Array, low: Array, high: Array) -> Array:
    """The same for a few nodes at a time: an integral inside the kernel takes hundreds of its own for each."""
    step = max(_AT_ONCE // max(t[0].size, 1), 1)
    return np.concatenate([_on_line(kernel, t[first : first + step], low, high) for first in range(0, len(t), step)])


def _outwards(kernel: Callable, t: Array, low: Array, high: Array) -> Array:
    """The log integrand at nodes that lead outwards. Far out, what follows a very deep fall is rounding, and is 0."""
    values = _at_nodes(kernel, t, low, high)
    fallen = np.isfinite(values) & (values < np.maximum.accumulate(values) - 1e6)
    return np.where(np.logical_or.accumulate(fallen) & (abs(t) > _FAR), -np.inf, values)


def _spread(steps: Array, shape: tuple[int, ...]) -> Array:
    return steps.reshape(-1, *[1] * len(shape))


def _pick(array: Array, index: Array) -> Array:
    return np.take_along_axis(np.broadcast_to(array, (len(array), *index.shape)), index[None], 0)[0]


def _peak(kernel: Callable, low: Array, high: Array) -> tuple[Array, Array]:
    """Where the log integrand is greatest, and its value there; found when its neighbours are nearly as high."""
    shape = np.shape(_on_line(kernel, np.zeros(1), low, high))
    half = _spread(np.sinh(np.linspace(0, 24, 49)), shape) + np.zeros(shape)
    below, above = (_outwards(kernel, side, low, high) for side in (-half, half))
    grid, values = np.concatenate([-half[:0:-1], half]), np.concatenate([below[:0:-1], above])
    for _ in range(24):
        best = np.clip(values.argmax(0), 1, len(grid) - 2)
        peak, top, left, right = _pick(grid, best), _pick(values, best), _pick(grid, best - 1), _pick(grid, best + 1)
        if not (top - np.minimum(_pick(values, best - 1), _pick(values, best + 1)) > 0.5).any():
            break
        grid = left + (right - left) * _spread(np.linspace(0, 1, 17), shape)
        values = _at_nodes(kernel, grid, low, high)
    return peak, top


def _nodes(kernel: Callable, low: Array, high: Array, count: int) -> tuple[Array, Array]:
    """Nodes on the line and their log weights: the trapezoid rule after t = peak + scale * sinh(s)."""
    peak, top = _peak(kernel, low, high)
    steps = _spread(2.0 ** np.arange(-44, 24), peak.shape) * (1 + abs(peak))
    reach, scale = [], np.inf
    for sign in (-1, 1):
        drop = top - _outwards(kernel, peak + sign * steps, low, high)
        scale = np.minimum(scale, _pick(steps, (drop > 0.5).argmax(0)))
        last = len(steps) - (drop[::-1] < _NEGLIGIBLE).argmax(0)
        reach.append(_pick(steps, np.minimum(last, len(steps) - 1)))
    start, stop = -np.arcsinh(reach[0] / scale), np.arcsinh(reach[1] / scale)
    s = start + (stop - start) * _spread(np.linspace(0, 1, count), peak.shape)
    t = peak + scale * np.sinh(s)
    return t, _at_nodes(kernel, t, low, high) + np.log(scale * np.cosh(s) * (stop - start) / (count - 1))


def _beyond(kernel: Callable, t: Array, weights: Array, low: Array, high: Array) -> Array:
    """About the log of what is left out before the first node that counts. Far out, an edge may be the floats' own."""
    first = np.isfinite(weights).argmax(0)
    edge = _pick(t, first)
    return np.where(abs(edge) > _FAR, _on_line(kernel, edge, low, high), _pick(weights, first))


def _log_integral(kernel: Callable, low: Array, high: Array, inner: bool = False) -> Array:
    """The log of the integral of exp(kernel). An `inner` integral leaves the test of convergence to the outer one."""
    for count in (257, 1025, 4097):
        t, weights = _nodes(kernel, low, high, count)
        total = _log_sum(weights)
        if inner:
            return total
        error = abs(_log_sum(weights[::2]) + np.log(2) - total)
        ends = [_beyond(kernel, t[::way], weights[::way], low, high) for way in (1, -1)]
        resolved = abs(total) < 1e15  # beyond this, a peak may be no more than where the kernel overflows
        if (resolved & (error < 1e-7 + 1e-13 * abs(total)) & (np.maximum(*ends) < total - 16)).all():
            return total
    raise ValueError("a normalising constant could not be computed: its integral diverges, or is too irregular")


def _lattice(kernel: Callable, low: Array, high: Array, among: Array = None) -> tuple[Array, Array]:
    """The values of a discrete variable that carry its mass, and their log weights."""
    anchor = next((end for end in (low, high) if end is not None), 0.0)
    shape = np.broadcast_shapes(np.shape(kernel(anchor + np.zeros(1))), np.shape(low), np.shape(high))
    bounded = low is not None and high is not None
    count = int(np.max(high - low, initial=0)) + 1 if bounded else 64
    while count * np.prod(shape) <= 1 << 24:
        steps = np.arange(count, dtype=float).reshape(-1, *[1] * len(shape))
        points = anchor + (steps if low is not None else steps - (count // 2 if high is None else count - 1))
        if among is not None:
            points = np.reshape(among, (-1, *[1] * len(shape)))
        weights = np.broadcast_to(kernel(points), (len(points), *shape))
        weights = np.where(np.isnan(weights) | (points > high if bounded else False), -np.inf, weights)
        loose = [weights[way] for way, end in ((0, low), (-1, high)) if end is None]
        if all((end < weights.max(0) - _NEGLIGIBLE).all() for end in loose):
            return np.broadcast_to(points, weights.shape), weights
        count *= 4
    raise ValueError("a discrete law has too many values to enumerate")


_TINY = float(np.finfo(float).tiny)


class _Law:
    """A law whose summaries are those of its scipy.stats object."""

    def __init__(self, *parameters: Any) -> None:
        self.parameters = parameters

    def frozen(self, shape: tuple[int, ...], loc: Array = 0.0, scale: Array = 1.0) -> Any:
        """The scipy.stats object of loc + scale * y, with parameters of the given shape; None if none fits."""
        found = self.scipy()
        if found is None or np.any(scale < 0):
            return None
        name, shapes, own_loc, own_scale = found
        values = [*shapes, loc + scale * own_loc] + ([] if own_scale is None else [scale * own_scale])
        return getattr(scipy.stats, name)(*[np.broadcast_to(value, shape or 1).reshape(shape)[()] for value in values])

    def scipy(self) -> Any:
        """The family's name in scipy.stats, its shape parameters, location and scale."""

    def _ask(self, method: str, *arguments: Any) -> Array:
        name, shapes, loc, scale = self.scipy()
        standard = getattr(getattr(scipy.stats, name), method)(*arguments, *shapes)  # SciPy takes no scale of 0
        scale = 1 if scale is None else scale
        return scale**2 * standard if method == "var" else loc + scale * standard

    def mean(self) -> Array:
        return self._ask("mean")

    def variance(self) -> Array:
        return self._ask("var")

    def quantile(self, level: float) -> Array:
        return self._ask("ppf", level)

    def log_sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        return np.log(self.sample(rng, shape))

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        return np.clip(np.exp(self.log_sample(rng, shape)), _TINY, 1 / _TINY)


def _level(level: float) -> float:
    if not 0 < level < 1:
        raise ValueError(f"the level is {level!r}, but must lie strictly between 0 and 1")
    return float(level)


def _search(cumulative: Array, levels: Array) -> tuple[Array, Callable]:
    """For each level, the first node at which `cumulative` reaches it; and a function that reads nodes there."""
    cells = np.arange(cumulative[0].size).reshape(cumulative.shape[1:])

    def read(array: Array, index: Array) -> Array:
        return array.reshape(len(array), cells.size)[index, cells]

    shape = np.broadcast_shapes(np.shape(levels), cells.shape)
    low, high = np.zeros(shape, np.intp), np.full(shape, len(cumulative) - 1)
    for _ in range(len(cumulative).bit_length()):
        middle = (low + high) // 2
        reached = read(cumulative, middle) >= levels
        low, high = np.where(reached, low, np.minimum(middle + 1, high)), np.where(reached, middle, high)
    return high, read


class _Enumerated(_Law):
    """A discrete law, value by value. Parameters: log kernel, least and greatest value, and perhaps all values."""

    def _weighted(self) -> tuple[Array, Array]:
        points, logs = _lattice(*self.parameters)
        return points, np.exp(logs - _log_sum(logs))

    def _inverse(self, levels: Array) -> Array:
        points, weights = self._weighted()
        cumulative = weights.cumsum(0)
        index, read = _search(cumulative / cumulative[-1], levels)
        return read(points, index)

    def _ask(self, method: str, *arguments: Any) -> Array:
        if method == "ppf":
            return self._inverse(*arguments)
        points, weights = self._weighted()
        mean = np.where(weights > 0, weights * points, 0).sum(0)
        return mean if method == "mean" else np.where(weights > 0, weights * (points - mean) ** 2, 0).sum(0)

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        kernel, low, high, *among = self.parameters
        count = 0 if among or low is None or high is None else int(np.max(high - low, initial=0)) + 1
        if count == 0 or count * np.size(kernel(low + np.zeros(1))) < 1 << 22:
            return self._inverse(1 - rng.random(shape))
        draws, best = np.zeros(shape), np.full(shape, -np.inf)
        for step in range(count):  # a table would be too large: keep the value that wins a race of exponentials
            score = kernel(low + np.full(1, step)) - np.log(rng.standard_exponential(shape))
            wins = (score > best) & (low + step <= high)
            draws, best = np.where(wins, low + step, draws), np.where(wins, score, best)
        return draws


class _Geometric(_Enumerated):
    """A law on a range whose consecutive terms are in one ratio. The log of that ratio is given first."""

    def __init__(self, log_ratio: Array, *parameters: Any) -> None:
        self.log_ratio, self.parameters = log_ratio, parameters

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        _, low, high = self.parameters
        decay = np.minimum(-abs(self.log_ratio), -1e-100)
        steps = np.floor(np.log1p(rng.random(shape) * np.expm1(decay * (high - low + 1))) / decay)
        steps = np.minimum(steps, high - low)
        return np.where(self.log_ratio > 0, high - steps, low + steps)


class _Numeric(_Enumerated):
    """A continuous law, by quadrature. Parameters: log kernel, the ends of its support."""

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        return self._inverse(rng.random(shape))

    def _weighted(self) -> tuple[Array, Array]:
        kernel, low, high = self.parameters
        t, logs = _nodes(kernel, low, high, 1025)
        return _chart(t, low, high)[0], np.exp(logs - _log_sum(logs))

    def _ask(self, method: str, *arguments: Any) -> Array:
        kernel, low, high = self.parameters
        if method != "ppf":  # raises if the moment is infinite
            _log_integral(
                lambda y, *gaps: kernel(y, *gaps) + (1 + (method == "var")) * np.log(np.hypot(1, y)), low, high
            )
        return super()._ask(method, *arguments)

    def _inverse(self, levels: Array) -> Array:
        kernel, low, high = self.parameters
        t, logs = _nodes(kernel, low, high, 4097 if np.size(kernel(*np.zeros((3, 1)))) < 256 else 257)
        weights = np.exp(logs - _log_sum(logs))
        cumulative = weights.cumsum(0) - weights / 2
        index, read = _search(cumulative, levels)
        after = np.maximum(index, 1)
        below, above = read(cumulative, after - 1), read(cumulative, after)
        share = np.clip((levels - below) / np.maximum(above - below, _TINY), 0, 1)
        return _chart(read(t, after - 1) * (1 - share) + read(t, after) * share, low, high)[0]


class _Seen(NamedTuple):
    """Of each atom: its block, and a row that says how often it was given each of the `counts`."""

    n: float
    size: int
    blocks: Array
    counts: Array
    times: Array


def _nonzero(name: str, x: Array, **domain: Any) -> tuple[Array, Array, Array, tuple[int, int]]:
    """The rows, columns and values of a checked table's entries that are not 0, and its shape. It may be sparse."""
    if _has(x, "tocoo") and len(x.shape) == 2:
        sparse = (x.tocsr() if _has(x, "tocsr") else x).tocoo()  # the first conversion adds up repeated entries
        kept = sparse.data != 0
        values = _check(f"the nonzero entries of {name}", _array(name, sparse.data[kept]), **domain)
        return sparse.row[kept], sparse.col[kept].astype(np.intp), values, x.shape
    table = _array(name, x)
    table = table.reshape(0, 0) if table.shape == (0,) else table
    if table.ndim != 2:
        raise ValueError(
            f"{name} has shape {table.shape}, but must have a row for each observation, and an atom a column"
        )
    table = _check(name, table, **domain)
    rows, columns = np.nonzero(table)
    return rows, columns, table[rows, columns], table.shape


def _seen(name: str, x: Array, blocks: Array, weights: Array, size: int, **domain: Any) -> _Seen:
    rows, columns, values, (length, atoms) = _nonzero(name, x, **domain)
    if blocks is None and size > 1 and atoms:
        raise ValueError(f"there are {size} blocks: give blocks=..., with the block of each column of {name}")
    weights = _vector("weights", 1 if weights is None else weights, length, at_least=0)
    places = _labels("blocks", _vector("blocks", 0 if blocks is None else blocks, atoms)[:, None], 0, size)[:, 0]
    counts, which = np.unique(values, return_inverse=True)
    times = np.bincount(columns * len(counts) + which, weights[rows], atoms * len(counts)).reshape(atoms, len(counts))
    if not times.any(1).all():
        raise ValueError(f"no observation counts the atom {name}[:, {times.any(1).argmin()}]: leave its column out")
    missed = np.maximum(weights.sum() - times.sum(1), 0)
    return _Seen(float(weights.sum()), size, places, np.r_[0.0, counts], np.column_stack([missed, times]))


class _Jumps(NamedTuple):
    """A model. A `jump` is a point of a quadrature, with its gaps to the ends."""

    log_intensity: Callable  # of a jump and of the entries of `vectors`
    log_chance: Callable  # of a jump and a count
    log_missed: Callable  # of the count 0, without the gaps: exact where the jump is tiny
    count_law: Callable
    vectors: tuple[Array, ...]
    largest: Array  # jump
    most: Array  # count

    def intensity(self, jump: tuple[Array, ...], blocks: Array) -> Array:
        return self.log_intensity(*jump, *(vector[blocks] for vector in self.vectors)) + np.zeros(np.shape(blocks))

    def missed(self, jump: tuple[Array, ...]) -> Array:
        return np.where(jump[0] < jump[1], self.log_missed(jump[0]), self.log_chance(*jump, 0.0))

    def first_seen(self, blocks: Array, before: Array, during: Array) -> Callable:
        """The log intensity of the atoms that `before` observations miss, and some of `during` more count."""

        def kernel(*jump: Array) -> Array:
            missed = self.missed(jump)
            return self.intensity(jump, blocks) + _times(before, missed) + _log_expm1(during * missed)

        return kernel

    def log_mass(self, kernel: Callable) -> Array:
        return _log_integral(kernel, 0, self.largest)

    def counted(self, jumps: Array, rng: Any) -> Array:
        """Counts that are not 0: by rejection where that is quick, and else value by value."""
        counts, rare = np.zeros(len(jumps)), self.log_missed(jumps) > -0.1
        while len(again := np.flatnonzero((counts == 0) & ~rare)):
            counts[again] = self.count_law(jumps[again]).sample(rng, again.shape)
        if len(small := jumps[rare]):
            gap = np.inf if self.largest is None else self.largest - small
            law = _Enumerated(lambda count: self.log_chance(small, gap, small, count), 1, self.most)
            counts[rare] = law.sample(rng, small.shape)
        return counts


class Atoms:
    """`hyperparameters` are those of the unseen atoms. Summaries are of the seen atoms' jumps, column by column."""

    def __init__(self, seen: _Seen, hyperparameters: Any, model: _Jumps) -> None:
        self.n, self.blocks, self.hyperparameters = seen.n, seen.blocks, hyperparameters
        self._seen, self._model = seen, model

    def __repr__(self) -> str:
        return f"<{len(self.blocks)} atoms seen in {self.n:g} observations; the others: {self.hyperparameters}>"

    def _kernel(self, *jump: Array) -> Array:
        total = self._model.intensity(jump, self.blocks) + _times(self._seen.times[:, 0], self._model.missed(jump))
        for count, times in zip(self._seen.counts[1:], self._seen.times.T[1:], strict=True):
            total = total + _times(times, self._model.log_chance(*jump, count))
        return total

    @cached_property
    def _log_masses(self) -> Array:
        return self._model.log_mass(self._kernel)

    def _expected(self, before: Array, during: Array) -> Array:
        """The mean number of atoms in each block that `before` observations miss, and `during` more do not."""
        return np.exp(self._model.log_mass(self._model.first_seen(np.arange(self._seen.size), before, during)))

    @cached_property
    @np.errstate(all="ignore")
    def log_evidence(self) -> float:
        return float(self._log_masses.sum() - self._expected(0, self.n).sum()) if self.n else 0.0

    @np.errstate(all="ignore")
    def new_atoms(self, n: int = 1) -> Array:
        """In each block, the Poisson mean of the number of new atoms in the next `n` observations."""
        return self._expected(self.n, _whole("n", n, 1))

    @np.errstate(all="ignore")
    def log_predictive(self, counts: Array) -> Array:
        """For each seen atom, the log chance that the next observation gives it this count. One may stand for all."""
        model = self._model
        counts = _vector("counts", counts, len(self.blocks), at_least=0, at_most=model.most, whole=True)
        return model.log_mass(lambda *jump: self._kernel(*jump) + model.log_chance(*jump, counts)) - self._log_masses

    def _law(self) -> _Numeric:
        return _Numeric(self._kernel, 0, self._model.largest)

    @np.errstate(all="ignore")
    def mean(self) -> Array:
        return self._law().mean()

    @np.errstate(all="ignore")
    def variance(self) -> Array:
        return self._law().variance()

    @np.errstate(all="ignore")
    def quantile(self, level: float) -> Array:
        return self._law().quantile(_level(level))

    @np.errstate(all="ignore")
    def sample(self, draws: int, rng: np.random.Generator | int | None = None) -> Array:
        return self._law().sample(np.random.default_rng(rng), (_whole("draws", draws, 0), len(self.blocks)))

    @np.errstate(all="ignore")
    def sample_predictive(self, n: int = 1, rng: np.random.Generator | int | None = None) -> tuple[Array, Array]:
        """The counts of `n` more observations, with new atoms in columns after the seen ones; and each one's block."""
        model, rng, n = self._model, np.random.default_rng(rng), _whole("n", n, 1)
        arrivals = np.ravel(rng.poisson(self._expected(self.n + np.arange(n)[:, None], 1)))
        first, blocks = np.divmod(np.repeat(np.arange(arrivals.size), arrivals), self._seen.size)
        new = _Numeric(model.first_seen(blocks, self.n + first, 1), 0, model.largest).sample(rng, blocks.shape)
        jumps = np.r_[self.sample(1, rng)[0], new]
        counts = _float(model.count_law(jumps).sample(rng, (n, len(jumps))))
        later = counts[:, len(self.blocks) :]
        later[np.arange(n)[:, None] < first] = 0
        later[first, np.arange(len(first))] = model.counted(new, rng)
        return _integers("a count", counts), np.r_[self.blocks, blocks]
