# Written by `workbench generate`. Change the model, not this file.
"""Beta process for a cumulative hazard, with censoring (Hjort, 1990).  A block is an interval of time, an observation
is a subject, and an atom is a time at which subjects may die. Its weight is the chance that a subject who is at
risk dies then.

    likelihood(died) = Product((s*at_risk[i])**died[i]*(-s*at_risk[i] + 1)**(1 - died[i]), (i, 1, d))
    prior(hazard) has in s the Lévy density (1 - s)**(c[i] - 1)*a[i]*c[i]/s

After n observations:
    c[i] -> c[i] + Sum(at_risk[i], (r, 1, n))
    a[i] -> a[i]*c[i]/(c[i] + Sum(at_risk[i], (r, 1, n)))

Arguments:
    x: the observations of died: shape (n, atoms), with a column for each atom that some observation counts
    a: hyperparameter; vector, in (0, inf)
    c: hyperparameter; vector, in (0, inf)
    blocks: the coordinate, from 0, that each atom lies in
    weights: how often each row was seen
    size: the number d of coordinates, if no array shows it

Proved: likelihood.normalized, likelihood.projective.

Proved, with a cited step: prior.normalized, prior.projective, update.conjugate, update.projective,
update.predictive, update.fixed_jumps.

Proved, by a cited theorem: projectors.compose, limit.marginals, limit.exists, statistic.sufficient,
statistic.projective, posterior.commutes, censored.commutes, limit.statistic, limit.sufficient, limit.conjugate.

The formulas are what was checked. This code is tested against them, not proved.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, wraps
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

Array = Any  # a NumPy array or number; as an argument, also a list, a frame, or any other iterable
Floats = NDArray[np.float64]

DIGEST = "65fe986d1f5edb68c895a1c05c56afd734ef30df1f847168078c3028ef809161"
MODEL: dict[str, Any] = {
    "format": 1,
    "name": "beta_process_survival",
    "identity": "5ffc9e4077c08523dd3091e4bb69e175b01c97a6adb12a0ca82cde2cef2398d0",
    "system": "Subsets",
    "options": {"weights": "weights", "size": "size", "rng": "rng", "n": "n", "log": "log", "blocks": "blocks"},
    "variables": {
        "died": {"role": "observed", "shape": "scalar", "start": 1, "coding": "values"},
        "s": {"role": "latent", "shape": "scalar", "start": 1},
        "a": {"role": "hyperparameter", "shape": "vector", "start": 1},
        "c": {"role": "hyperparameter", "shape": "vector", "start": 1},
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
        "update.fixed_jumps": "proved",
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
    c: Floats


def _door(sample: str = "") -> Callable:
    """Lists, frames and iterators become arrays before the function sees them. `sample` names its observations."""
    are_plain, count = {np.ndarray, np.float64, float, int, bool, type(None)}.issuperset, int(bool(sample))

    def decorate(function: Callable) -> Callable:
        @wraps(function)
        def admitting(*leading: Array, **given: Array) -> Array:
            first = leading[:count]
            if are_plain(map(type, given.values())) and (not first or type(first[0]) is np.ndarray):
                return function(*leading, **given)
            x, given, _ = _admitted(MODEL, {sample: first[0]} if first else {}, given, {})
            return function(x, *leading[1:], **given) if first else function(*leading, **given)

        return admitting

    return decorate


@_door("x")
def update(
    x: Array,
    /,
    *,
    at_risk: Array,
    a: Array,
    c: Array,
    blocks: Array = None,
    weights: Array = None,
    size: int | None = None,
) -> Hyperparameters:
    """The hyperparameters of the atoms that no observation has counted."""
    t1 = posterior(x, a=a, c=c, blocks=blocks, weights=weights, size=size, at_risk=at_risk)
    return t1.hyperparameters


@_door("x")
def log_evidence(
    x: Array,
    /,
    *,
    at_risk: Array,
    a: Array,
    c: Array,
    blocks: Array = None,
    weights: Array = None,
    size: int | None = None,
) -> float:
    """The log density of the atoms that were seen, as a point process of blocks and columns."""
    t1 = posterior(x, a=a, c=c, blocks=blocks, weights=weights, size=size, at_risk=at_risk)
    return t1.log_evidence


@_door("x")
@np.errstate(all="ignore")
def posterior(
    x: Array,
    /,
    *,
    at_risk: Array,
    a: Array,
    c: Array,
    blocks: Array = None,
    weights: Array = None,
    size: int | None = None,
) -> Atoms:
    """The posterior of the atoms, both seen and unseen, and their predictive rule."""
    size = _size(size, ("a", a, 1), ("c", c, 1))
    a = _vector("a", a, size, above=0)
    c = _vector("c", c, size, above=0)
    seen = tally(x, blocks=blocks, weights=weights, size=size, at_risk=at_risk)
    t1 = c + seen.at_risk

    def log_intensity(s_value: Array, s_gap_above: Array, s_gap_below: Array, a: Array, c: Array) -> Array:
        t2 = np.where(s_gap_above < 0.5, np.log1p(-s_gap_above), np.log(s_value))
        t3 = np.where(s_value < 0.5, np.log1p(-s_value), np.log(s_gap_above))
        return np.log(a) + np.log(c) - t2 + (c - 1) * t3

    def log_chance(s_value: Array, s_gap_above: Array, s_gap_below: Array, died: Array) -> Array:
        t4 = np.where(s_gap_above < 0.5, np.log1p(-s_gap_above), np.log(s_value))
        t5 = np.where(s_value < 0.5, np.log1p(-s_value), np.log(s_gap_above))
        return died * t4 + (1 - died) * t5

    def log_missed(s: Array) -> Array:
        return np.log1p(-s)

    def count_law(s: Array) -> Array:
        t6 = np.log(s)
        t7 = np.log1p(-s)

        def kernel(died_value: Array) -> Array:
            return died_value * t6 + (1 - died_value) * t7

        return _Geometric(t6 - t7, kernel, 0, 1)

    def kernel2(s_value: Array, s_gap_above: Array, s_gap_below: Array, a: Array, c: Array) -> Array:
        return -np.log(np.maximum(np.abs(0.5 - s_gap_above), 1e-300))

    def kernel3(s_value: Array, s_gap_above: Array, s_gap_below: Array, a: Array, c: Array) -> Array:
        return -np.log(np.maximum(np.abs(0.5 - s_value), 1e-300))

    t8 = (kernel2, kernel3)
    return Atoms(
        seen,
        Hyperparameters(a=_as_array("a", a * c / t1, size), c=_as_array("c", t1, size)),
        _Jumps(log_intensity, log_chance, log_missed, count_law, vectors=(a, c), largest=1, most=1, hints=t8),
    )


@_door("x")
def tally(
    x: Array, /, *, at_risk: Array, blocks: Array = None, weights: Array = None, size: int | None = None
) -> _Seen:
    """How often each atom was given each count."""
    size = _size(size)
    return _seen("x", x, blocks, weights, size, ("at_risk", at_risk), at_least=0, at_most=1, whole=True)


@_door()
@np.errstate(all="ignore")
def survival_posterior(deaths: Array, survivors: Array, /, *, a: Array, c: Array, size: int | None = None) -> Atoms:
    """`posterior`, from how many died at one time in each block, and how many lived through it."""
    size = _size(size, ("a", a, 1), ("c", c, 1))
    a = _vector("a", a, size, above=0)
    c = _vector("c", c, size, above=0)
    seen = _seen_deaths(deaths, survivors, size)
    t1 = c + seen.at_risk

    def log_intensity(s_value: Array, s_gap_above: Array, s_gap_below: Array, a: Array, c: Array) -> Array:
        t2 = np.where(s_gap_above < 0.5, np.log1p(-s_gap_above), np.log(s_value))
        t3 = np.where(s_value < 0.5, np.log1p(-s_value), np.log(s_gap_above))
        return np.log(a) + np.log(c) - t2 + (c - 1) * t3

    def log_chance(s_value: Array, s_gap_above: Array, s_gap_below: Array, died: Array) -> Array:
        t4 = np.where(s_gap_above < 0.5, np.log1p(-s_gap_above), np.log(s_value))
        t5 = np.where(s_value < 0.5, np.log1p(-s_value), np.log(s_gap_above))
        return died * t4 + (1 - died) * t5

    def log_missed(s: Array) -> Array:
        return np.log1p(-s)

    def count_law(s: Array) -> Array:
        t6 = np.log(s)
        t7 = np.log1p(-s)

        def kernel(died_value: Array) -> Array:
            return died_value * t6 + (1 - died_value) * t7

        return _Geometric(t6 - t7, kernel, 0, 1)

    def kernel2(s_value: Array, s_gap_above: Array, s_gap_below: Array, a: Array, c: Array) -> Array:
        return -np.log(np.maximum(np.abs(0.5 - s_gap_above), 1e-300))

    def kernel3(s_value: Array, s_gap_above: Array, s_gap_below: Array, a: Array, c: Array) -> Array:
        return -np.log(np.maximum(np.abs(0.5 - s_value), 1e-300))

    t8 = (kernel2, kernel3)
    return _SurvivalAtoms(
        seen,
        Hyperparameters(a=_as_array("a", a * c / t1, size), c=_as_array("c", t1, size)),
        _Jumps(log_intensity, log_chance, log_missed, count_law, vectors=(a, c), largest=1, most=1, hints=t8),
    )


@_door()
@np.errstate(all="ignore")
def project(index: Any, /, *, a: Array, c: Array, size: int | None = None) -> Hyperparameters:
    """The hyperparameters at a smaller index.

    `index` is the positions to keep, from 0.
    """
    size = _size(size, ("a", a, 1), ("c", c, 1))
    a = _vector("a", a, size, above=0)
    c = _vector("c", c, size, above=0)
    projector = _Selection(index, size)
    return Hyperparameters(a=projector.vector(a), c=projector.vector(c))


def project_size(index: Any, size: int, /) -> int:
    """The number of coordinates at a smaller index."""
    projector = _Selection(index, size)
    return projector.size


@_door()
def domains(*, a: Array, c: Array, size: int | None = None) -> dict[str, tuple[Array, Array]]:
    """The two ends of each variable that ranges over an interval, after those on which they depend."""
    return {"a": (0, np.inf), "c": (0, np.inf)}


# The routines below are the same in every generated module that needs them.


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


_EXACT = {1: 1 << 7, 2: 1 << 15, 4: 1 << 31, 8: 1 << 40}  # by bytes: below this, not negative, and safe to add up


_FEW = 256  # for so few entries, argmax is done before max has started


_UNSIGNED = {size: np.dtype(f"u{size}") for size in (1, 2, 4, 8)}


_INDEX = np.dtype(np.intp)


_FLOAT = np.dtype(np.float64)


_PLAIN = frozenset({float, int, np.float64})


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
        shape = (value if type(value) is np.ndarray else _array(name, value)).shape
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
    if values.size == 1:
        return values.item() % (1 << 64)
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
    if values.dtype == wide:  # a request to cast costs a tenth of the time, even if nothing is cast
        return np.einsum("...j->...", values)[..., None]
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


def _vector(name: str, value: Array, length: int, rows: int | None = None, above: Array = None, **domain: Any) -> Array:
    """`length` numbers, or one that stands for them all; if `rows` is given, perhaps that for each row."""
    array = value if type(value) is np.ndarray and value.dtype is _FLOAT else _float(_array(name, value))
    is_usual = array.shape == (length,) and 0 < length <= _FEW and not domain and type(above) in _PLAIN
    if is_usual and above < array.item(array.argmin()) and array.item(array.argmax()) < math.inf:
        return array
    length = max(length, 0)
    if array.ndim == 0 and "total" not in domain:  # one number is checked once
        return np.full(length, _check(name, array.reshape(1)[:length], above=above, **domain))
    if array.ndim == 0:
        array = np.full(length, array)
    elif array.ndim == 2 and rows in (-1, len(array)) and array.shape[1] in (1, length):
        array = np.broadcast_to(array, (len(array), length))
    elif array.shape != (length,):
        other = "" if rows is None else f" or ({'n' if rows < 0 else rows}, {length})"
        raise ValueError(f"{name} has shape {array.shape}, but must have shape ({length},){other}")
    return _check(name, array, above=above, **domain)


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


class _Selection:
    """Keeps the coordinates at some positions."""

    def __init__(self, index: Any, size: int) -> None:
        self.kept = _positions("index", index, size)
        self.size = len(self.kept)

    def vector(self, values: Array, start: int = 1, merge: Callable = np.add) -> Array:
        return values[..., self.kept[start - 1 :] - (start - 1)]

    def matrix(self, values: Array) -> Array:
        return values[..., self.kept[:, None], self.kept]

    def labels(self, labels: Array) -> Array:
        raise ValueError("a label has no image when coordinates are deleted")


_FAR = 30.0  # from here on, a kernel's terms may be so large that their sum is rounding


_FARTHEST = 600.0  # beyond this, the point or its gap to an end is about to leave the floats


_AT_ONCE = 8192  # values of a kernel


def _log_cosh(t: Array) -> Array:
    return np.logaddexp(t, -t) - math.log(2)


def _place_of_zero(low: Array, high: Array) -> tuple[Array, Array]:
    """Whether 0 lies well inside an interval that has an end; and if so where `_from_ends` has it, else 0."""
    below, above = 1.0 if low is None else -low, 1.0 if high is None else high
    inside = (
        (np.minimum(below, above) > 1e-20) & (np.maximum(below, above) < 1e40) & (low is not None or high is not None)
    )
    return inside, np.log(np.where(inside, below, 1) / np.where(inside, above, 1))


def _chart(t: Array, low: Array, high: Array) -> tuple[Array, ...]:
    """An increasing map from the line onto (low, high): the point, its gaps to high and low, and the log slope.

    An end that is None is infinite. If 0 lies inside, it is the point at t = 0, so that distant ends cost no digits.
    """
    inside, place = _place_of_zero(low, high)
    if not inside.any():
        return _from_ends(t, low, high)
    point, above, below, slope = _from_ends(t + place, low, high)
    if low is None or high is None:
        from_zero = -high * np.expm1(-t) if low is None else -low * np.expm1(t)
    else:
        share = np.where(t < 0, -low * above, high * below) / (high - low)
        from_zero = -np.sign(t) * np.expm1(-abs(t)) * share
    return np.where(inside & (abs(from_zero) < np.minimum(above, below)), from_zero, point), above, below, slope


def _from_ends(t: Array, low: Array, high: Array) -> tuple[Array, ...]:
    """The same, with each point measured from the nearer end."""
    if low is None and high is None:
        return np.sinh(t), np.inf, np.inf, _log_cosh(t)
    if low is None or high is None:
        gap = np.exp(-t if low is None else t)
        return (high - gap, gap, np.inf, -t) if low is None else (low + gap, np.inf, gap, t)
    width, odds, left = high - low, np.exp(-abs(t)), t < 0
    far = width / (1 + odds)
    near = far * odds
    slope = np.log(width) - abs(t) - 2 * np.log1p(odds)
    return np.where(left, low + near, high - near), np.where(left, far, near), np.where(left, near, far), slope


def _log_distance(t: Array, offset: Array, low: Array, high: Array) -> Array:
    """The log of the distance between the points at t and t + offset, without subtracting one from the other."""
    t = t + _place_of_zero(low, high)[1]
    if low is None and high is None:
        return _log_cosh(t + offset / 2) + _log_expm1(offset) - offset / 2
    if low is None or high is None:
        return _log_expm1(-offset) - t if low is None else _log_expm1(offset) + t
    shares = np.logaddexp(0, -t - np.maximum(offset, 0)) + np.logaddexp(0, t + np.minimum(offset, 0))
    return np.log(high - low) - shares + _log_expm1(-abs(offset))


def _spread(steps: Array, shape: tuple[int, ...]) -> Array:
    """The steps on a first axis, before axes of the given shape."""
    return np.broadcast_to(steps.reshape(-1, *[1] * len(shape)), (len(steps), *shape))


def _pick(array: Array, index: Array) -> Array:
    """For each entry of `index`, the array's entry at that position on its first axis."""
    return np.take_along_axis(array, index[None], 0)[0]


class _OnLine:
    """A log function of a point on the line, for a batch of parameters. It is NaN where it is not known.

    Beyond the reach of the floats it goes on as a straight line, if it has become one by then.
    """

    def __init__(self, function: Callable[[Array], Array], shape: tuple[int, ...] = ()) -> None:
        self.function = function
        self.shape = np.broadcast_shapes(np.shape(function(np.zeros(1))), shape)
        probes = np.outer([0.5, 0.75, 1], [-_FARTHEST, _FARTHEST]).ravel()
        first, second, third = self._evaluated(_spread(probes, self.shape)).reshape(3, 2, *self.shape)
        straight = abs(first - 2 * second + third) < 1e-11 + 1e-13 * abs(third)
        slopes = (third - first) / (_FARTHEST / 2)
        self.slopes = np.where(straight, np.where(abs(slopes) < 2e-9, 0, slopes), np.nan)  # the least is rounding

    def _evaluated(self, t: Array) -> Array:
        """A few nodes at a time, since an integral inside the function takes hundreds of its own for each."""
        values, step = np.empty((len(t), *self.shape)), max(_AT_ONCE // max(math.prod(self.shape), 1), 1)
        for first in range(0, len(t), step):
            values[first : first + step] = self.function(t[first : first + step])
        return values

    def __call__(self, t: Array) -> Array:
        distance = abs(t)
        if (distance > _FARTHEST).any():
            values = self._evaluated(np.clip(t, -_FARTHEST, _FARTHEST))
            values += np.where(distance > _FARTHEST, np.where(t < 0, *self.slopes) * (distance - _FARTHEST), 0)
        else:
            values = self._evaluated(t)
        if np.isfinite(values).all():
            return values
        if (is_hole := np.isnan(values) & (t == 0)).any():  # a formula that is 0/0 in the middle has a limit there
            values = np.where(is_hole, self._evaluated(np.where(t == 0, 1e-100, t)), values)
        return np.where((values == np.inf) | (values == -np.inf) & (distance > _FAR), np.nan, values)

    def outwards(self, t: Array) -> Array:
        """At nodes that lead outwards, with -inf for what is unknown. Far out, what follows a deep fall is rounding."""
        values = np.fmax(self(t), -np.inf)
        fallen = np.isfinite(values) & (values < np.maximum.accumulate(values) - 1e6)
        return np.where(np.logical_or.accumulate(fallen) & (abs(t) > _FAR), -np.inf, values)


_MOST_PEAKS = 64


_MOST_PEAKS_OF_A_HINT = 8


class _Hinted:
    """A kernel, and functions that peak where it may have a feature that is hidden from a scan."""

    def __init__(self, kernel: Callable[..., Array], hints: tuple[Callable[..., Array], ...]) -> None:
        self.kernel, self.hints = kernel, hints

    def __call__(self, *point: Array) -> Array:
        return self.kernel(*point)


class _Nested(_Hinted):
    """A kernel that has an integral inside, and so is too dear for a fine scan."""


class _Integrand:
    """A log kernel on the line, as a function of the offset from its highest peak, less its value `top` there.

    `scale` is the width of that peak, and `noise` the rounding error near it. `ladder` has offsets that grow
    geometrically on either side, and `rungs` the values there. `landmarks` are offsets about the other peaks.
    """

    def __init__(self, kernel: Callable[..., Array], low: Array, high: Array, inner: bool = False) -> None:
        def on_line(t: Array) -> Array:
            *point, slope = _chart(t, low, high)
            return kernel(*point) + slope

        self.line, self.inner = _OnLine(on_line), inner
        self.shape = self.line.shape
        self.is_double = inner or isinstance(kernel, _Nested)
        self.scan = grid, values = self._scanned(fine=not self.is_double)
        self.peak, self.top = self._zoomed(grid, values)
        hinted = [points for hint in getattr(kernel, "hints", ()) for points in self._about_hint(hint, low, high)]
        for points in hinted:
            peak, top = self._zoomed(points, np.fmax(self.line(points), -np.inf))
            self.peak, self.top = np.where(top > self.top, peak, self.peak), np.maximum(top, self.top)
        self.ladder, self.rungs, self.scale = self._climbed_down(self.peak, self.top)
        if hinted and (self.rungs > self._blur(self.top)).any():  # a hint led only to the foot of a peak
            points = self.peak + np.concatenate([self.ladder[0, ::-1], 0 * self.ladder[0, :1], self.ladder[1]])
            heights = np.concatenate([self.rungs[0, ::-1], 0 * points[:1], self.rungs[1]])
            self.peak, self.top = self._zoomed(points, heights + self.top)
            self.ladder, self.rungs, self.scale = self._climbed_down(self.peak, self.top)
        self.noise = self._measured_noise()
        marks = [points - self.peak for points in hinted]
        self.landmarks = np.concatenate([self._other_peaks(grid, values), *marks, *(2 * each[:1] for each in marks)])

    def _climbed_down(self, peak: Array, top: Array) -> tuple[Array, Array, Array]:
        """The ladder about a peak, its rungs, and the peak's width."""
        steps = _spread(2.0 ** np.arange(-46, 39, 2 if self.inner else 1), self.shape) * (1 + abs(peak))
        ladder = np.stack([-steps, steps])
        rungs = np.stack([self.line.outwards(peak + side) for side in ladder]) - top
        return ladder, rungs, _pick(steps, (rungs < -self._blur(top)).any(0).argmax(0))

    def _about_hint(self, hint: Callable[..., Array], low: Array, high: Array) -> Iterator[Array]:
        """Points at and around each peak of a hint. Those of a peak that is not narrow are all at the kernel's own."""
        own = _Integrand(lambda *point: hint(*point) + np.zeros(self.shape), low, high, self.inner)
        peaks = [(own.peak, own.scale)]
        for bracket in own._brackets(*own.scan, _MOST_PEAKS_OF_A_HINT).swapaxes(0, 1):
            peak, top = own._zoomed(bracket, np.fmax(own.line(bracket), -np.inf))
            peaks.append((peak, own._climbed_down(peak, top)[2]))
        for peak, scale in peaks:
            is_narrow = (scale < 1) & (abs(peak) < _FARTHEST - 100)
            yield np.where(is_narrow, peak + scale * _spread(np.sinh(np.arange(-5.0, 6.0)), self.shape), self.peak)

    def __call__(self, offsets: Array) -> Array:
        return self.line(self.peak + offsets) - self.top

    def noise_at(self, offsets: Array) -> Array:
        return self.noise

    @staticmethod
    def _blur(top: Array) -> Array:
        """The fall that marks the width of a peak. It must stand out from rounding."""
        return 0.5 + 1e-13 * abs(top)

    def _scanned(self, fine: bool) -> tuple[Array, Array]:
        count = min(max((1 << 16) // max(math.prod(self.shape), 1), 48), 2048) if fine else 32
        half = _spread(np.sinh(np.linspace(0, math.asinh(_FARTHEST - 1), count)), self.shape)
        below, above = self.line.outwards(-half), self.line.outwards(half)
        return np.concatenate([-half[:0:-1], half]), np.concatenate([below[:0:-1], above])

    def _zoomed(self, grid: Array, values: Array) -> tuple[Array, Array]:
        """The highest point and its value, on finer and finer grids until its neighbours are nearly as high."""
        for _ in range(18):
            best = values.argmax(0)
            before, after = np.maximum(best - 1, 0), np.minimum(best + 1, len(grid) - 1)
            peak, top, left, right = _pick(grid, best), _pick(values, best), _pick(grid, before), _pick(grid, after)
            falls = top - np.stack([_pick(values, before), _pick(values, after)])
            if not (np.where(falls < np.inf, falls, 0) > self._blur(top)).any():
                break
            shares = _spread(np.linspace(0, 1, 9), self.shape)
            grid = np.concatenate([peak + (left - peak) * shares[:0:-1], peak + (right - peak) * shares])
            values = np.fmax(self.line(grid), -np.inf)
        return peak, top

    def _measured_noise(self) -> Array:
        """At nodes this close, the fourth differences of a smooth function are its rounding alone."""
        offsets = np.minimum(self.scale, 1) * _spread(0.1 + np.arange(13) / 1999, self.shape)
        differences = np.nan_to_num(abs(np.diff(self(offsets), 4, axis=0)), posinf=0)
        return np.sort(differences, 0)[4] / 2 + 4e-16 * abs(self.top)

    def _brackets(self, grid: Array, values: Array, most: int) -> Array:
        """The three points of the scan about each other peak, on a first axis. The highest peak fills any gaps."""
        middle, before, after = values[1:-1], values[:-2], values[2:]
        stands_out = middle - np.minimum(before, after) > 0.01 + 10 * self.noise + 1e-9 * abs(middle)
        elsewhere = (self.peak < grid[:-2]) | (self.peak > grid[2:])
        is_peak = (middle > before) & (middle >= after) & stands_out & elsewhere
        count = min(int(is_peak.sum(0).max(initial=0)), most)
        if not count:
            return np.empty((3, 0, *self.shape))
        highest = np.argsort(np.where(is_peak, -middle, np.inf), 0)[:count]
        found = np.take_along_axis(is_peak, highest, 0)
        return np.where(found, [np.take_along_axis(grid, highest + shift, 0) for shift in range(3)], self.peak)

    def _other_peaks(self, grid: Array, values: Array) -> Array:
        around = self._brackets(grid, values, _MOST_PEAKS) - self.peak
        return np.concatenate([*around, 2 * around[0], 2 * around[2]])


class _Smoothed(_Integrand):
    """An integrand for ratios of integrals, such as moments, in which the kernel's rounding would show in full.

    A kernel whose terms are large is noisy, but it is also smooth far beyond its narrow peak. A polynomial that is
    fitted over thousands of widths then gives the shape of the peak to many more digits than any one value has.
    """

    def __init__(self, kernel: Callable[..., Array], low: Array, high: Array) -> None:
        self.window: Array = np.zeros(1)  # the polynomial stands for the kernel at offsets below this
        super().__init__(kernel, low, high)
        nodes = np.polynomial.chebyshev.chebpts1(64)
        basis = np.polynomial.chebyshev.chebvander(nodes, 10)
        self.coefficients, fitting = np.zeros((11, *self.shape)), np.linalg.pinv(basis)
        marks = np.concatenate([np.zeros((1, *self.shape)), self.landmarks])
        trial, window = self.scale * np.maximum(64, 16 * np.sqrt(self.noise / 1e-10)), np.zeros(self.shape)
        while (wanted := (self.noise > 1e-9) & (window == 0) & (trial >= 16 * self.scale) & (trial < np.inf)).any():
            values = self(trial * _spread(nodes, self.shape))
            fitted = np.tensordot(fitting, values, 1)
            fits = wanted & (abs(np.tensordot(basis, fitted, 1) - values).max(0) < 8 * self.noise)
            between = np.where(abs(marks) < trial, marks, 0)  # the nodes may all have missed a narrow feature
            smooth = np.polynomial.chebyshev.chebval(between / trial, fitted, tensor=False)
            fits &= abs(smooth - self(between)).max(0) < 1e-3 + 16 * self.noise
            self.coefficients = np.where(fits, fitted, self.coefficients)
            window, trial = np.where(fits, trial, window), trial / 2
        if window.any():
            powers = [np.polynomial.chebyshev.cheb2poly(row) for row in np.eye(11)]
            to_powers = np.array([np.pad(power, (0, 11 - len(power))) for power in powers]).T
            self.coefficients, self.window = np.tensordot(to_powers, self.coefficients, 1), window

    def __call__(self, offsets: Array) -> Array:
        values = super().__call__(offsets)
        if not self.window.any():
            return values
        smooth = np.polynomial.polynomial.polyval(offsets / self.window, self.coefficients, tensor=False)
        return np.where(abs(offsets) < self.window, smooth, values)

    def noise_at(self, offsets: Array) -> Array:
        return self.noise * np.where(abs(offsets) < self.window, (16 * self.scale / self.window) ** 2, 1)


_MOST_VALUES = 1 << 24


_NEAR_THE_END = 1 << 14  # values are tried from an end, or from 0, before the table moves to the peak


def _lattice(
    kernel: Callable[[Array], Array], low: Array, high: Array, among: Array = None, power: int = 0, depth: float = 25.0
) -> tuple[Array, Array]:
    """The values of a discrete variable that carry its mass, and their log weights. `among` lists them, if given.

    Towards an infinite end, what is left out of the moment of that `power` is below exp(-depth) of the largest weight.
    """
    anchor = next((end for end in (low, high) if end is not None), 0.0)
    shape = np.broadcast_shapes(np.shape(kernel(anchor + np.zeros(1))), np.shape(low), np.shape(high))

    def weighed(points: Array, function: Callable[[Array], Array] = kernel) -> Array:
        inside = (
            points
            if among is not None
            else np.clip(points, -np.inf if low is None else low, np.inf if high is None else high)
        )
        return np.where(inside == points, np.fmax(function(inside), -np.inf), -np.inf)

    if among is not None:
        points = _spread(np.array(among, float).ravel(), shape)
        return points, weighed(points)
    bounded = low is not None and high is not None
    count = int(np.max(high - low, initial=0)) + 1 if bounded else 64
    if bounded and count * math.prod(shape) <= _MOST_VALUES:
        points = anchor + _spread(np.arange(count, dtype=float), shape)
        return points, weighed(points)
    hints = () if bounded else getattr(kernel, "hints", ())
    peaks = [_lattice_peak(functools.partial(weighed, function=hint), anchor, shape) for hint in hints]
    landmarks = [peak + step for peak in peaks for step in (-1, 0, 1)]
    centre, first_share = anchor, 0 if low is not None else 0.5 if high is None else 1
    while not bounded and count * math.prod(shape) <= _MOST_VALUES:
        first = int(first_share * (count - 1) + 0.5)
        points = centre + _spread(np.arange(count, dtype=float) - first, shape)
        weights = weighed(points)
        steps = _spread(np.rint(np.geomspace(max(count - 1 - first, first - 1), 1e12, 256)), shape)
        others = [centre - steps, centre + steps, anchor + np.zeros((1, *shape)), *(peak[None] for peak in landmarks)]
        beyond = np.concatenate(others)
        masses = weighed(beyond) + (power + 1) * np.log(np.maximum(abs(beyond - centre), 1))
        is_listed = (abs(beyond - centre) < steps[0]) & (points[0] <= beyond) & (beyond <= points[-1])
        if (is_listed | (masses < weights.max(0) - depth)).all():
            return points, weights
        if count == _NEAR_THE_END and (abs((peak := _lattice_peak(weighed, anchor, shape)) - anchor) > count).any():
            _require_smooth(weighed(peak + _spread(np.arange(-16.0, 17.0), shape)))
            centre, first_share = peak, 0.5
        count *= 4
    raise ValueError("a sum over a discrete law diverges, or has too many values to enumerate")


def _lattice_peak(weighed: Callable[[Array], Array], anchor: Array, shape: tuple[int, ...]) -> Array:
    """The whole number of the greatest weight, on finer and finer grids."""
    steps = np.unique(np.rint(np.geomspace(1, 1e15, 256)))
    grid = anchor + _spread(np.concatenate([-steps[::-1], [0], steps]), shape)
    for _ in range(18):
        best = weighed(grid).argmax(0)
        peak = _pick(grid, best)
        reach = np.maximum(
            peak - _pick(grid, np.maximum(best - 1, 0)), _pick(grid, np.minimum(best + 1, len(grid) - 1)) - peak
        )
        grid = peak + np.ceil(reach / 8) * _spread(np.arange(-8.0, 9.0), shape)
    return peak


def _require_smooth(logs: Array) -> None:
    """Far from 0 a kernel's terms may be large. The fourth differences of its values then show their rounding."""
    differences = np.nan_to_num(abs(np.diff(logs, 4, axis=0)), posinf=0)
    falls = np.nan_to_num(logs.max(0) - logs.min(0))
    if (np.median(differences, 0) > 1e-6 + 1e-12 * falls).any():
        raise ValueError("a sum over a discrete law could not be computed: rounding hides the shape of its terms")


_NODES = (1 - np.cos(np.pi * np.arange(17) / 16)) / 2  # on a panel from 0 to 1


_HALVED_ENDS = np.array([0.5, *[1.0] * 15, 0.5])


_TO_CHEBYSHEV = np.cos(np.outer(range(17), range(16, -1, -1)) * np.pi / 16) * np.outer(_HALVED_ENDS, _HALVED_ENDS) / 8


_WEIGHTS = 1 / (1 - np.arange(0, 17, 2) ** 2) @ _TO_CHEBYSHEV[::2]  # of Clenshaw and Curtis


_MOST_PANELS = 1024


_MOST_PANELS_OF_TWO = 64  # in each variable of a double integral, whose cost is their product


class _Panels(NamedTuple):
    """Panels along a first axis. `logs` has the log integrand at each one's nodes, along a second axis."""

    left: Array
    width: Array
    logs: Array
    log_mass: Array
    log_error: Array
    log_cliff: Array  # the highest value that stands next to an unknown one

    def take(self, index: Array) -> _Panels:
        return _Panels(*(np.take_along_axis(part, index[:, None] if part is self.logs else index, 0) for part in self))


def _hidden_height(logs: Array) -> Array:
    """How high a concave peak between two nodes of each panel could be, by the secants on either side."""
    gaps = np.diff(_NODES).reshape(-1, *[1] * (logs.ndim - 2))
    slopes = np.diff(logs, axis=1) / gaps
    from_left, from_right = logs[:, 1:-1] + slopes[:, :-1] * gaps[1:], logs[:, 1:-1] - slopes[:, 1:] * gaps[:-1]
    inside = np.minimum(from_left[:, :-1], from_right[:, 1:])
    heights = np.concatenate([from_right[:, :1], inside, from_left[:, -1:]], 1)
    return np.where(np.isfinite(heights), heights, -np.inf).max(1)


def _measured(function: Callable[[Array], Array], left: Array, width: Array, noise: Array, wary: bool) -> _Panels:
    """Panels of a log function. If `wary`, room for a peak between the nodes counts as error."""
    offsets = left[:, None] + width[:, None] * _spread(_NODES, left.shape[1:])
    logs = function(offsets.reshape(len(left) * len(_NODES), *left.shape[1:])).reshape(offsets.shape)
    cliff, unknown = np.full(left.shape, -np.inf), np.isnan(logs)
    if unknown.any():
        logs = np.fmax(logs, -np.inf)
        cliff = np.where(unknown[:, 1:] != unknown[:, :-1], np.maximum(logs[:, 1:], logs[:, :-1]), -np.inf).max(1)
    top = logs.max(1)
    values = np.exp(logs - np.where(top > -np.inf, top, 0)[:, None])
    mean, *last = np.tensordot([_WEIGHTS, *_TO_CHEBYSHEV[-2:]], values, (1, 1))
    log_error = top + np.log(np.maximum(abs(last[0]) + abs(last[1]) - 2 * noise, 0))
    if wary:
        hidden = _hidden_height(logs)
        log_error = np.where(hidden > top + 2 + 20 * noise + 1e-9 * abs(top), hidden, log_error)
    return _Panels(left, width, logs, top + np.log(mean * width), log_error + np.log(width), cliff)


def _first_edges(integrand: _Integrand, rungs: Array, depth: Array) -> tuple[Array, Array, bool]:
    """The edges of the first panels; where the integral diverges; and whether there may be several peaks.

    On each side the panels widen from the peak to the first rung beyond which the mass lies `depth` below the most.
    """
    steps = integrand.ladder[1]
    masses = rungs + np.log(steps)
    rises = rungs[:, 1:] > rungs[:, :-1] + 0.01 + 10 * integrand.noise + 1e-9 * abs(rungs[:, 1:])
    counts = masses >= masses.max((0, 1)) - depth
    diverges = (masses[:, -1] > masses.max((0, 1)) - 25).any(0)
    counts[:, 1:] |= rises & (masses[:, 1:] > masses[:, :-1] + 1e-9 * abs(masses[:, 1:]))
    shares = _spread(np.linspace(0, 1, 6 if integrand.inner else 9)[1:], integrand.shape)
    edges = [np.zeros((1, *integrand.shape)), integrand.landmarks]
    for way, side in zip((-1, 1), counts, strict=True):
        beyond = np.where(side.any(0), len(steps) - side[::-1].argmax(0), 0)
        reach = _pick(steps, np.minimum(beyond, len(steps) - 1))
        edges.append(way * integrand.scale * np.sinh(shares * np.arcsinh(reach / integrand.scale)))
    return np.sort(np.concatenate(edges), 0), diverges, bool(len(integrand.landmarks) or rises.any())


def _tolerances(panels: _Panels, total: Array, tail: Array, upper: bool) -> Array:
    """The log of the error that each panel may have. Those in the `tail` are measured against that tail's mass."""
    if np.all(tail == 1):
        return total - 18
    order = np.argsort(-panels.left if upper else panels.left, 0)
    shares = np.exp(np.take_along_axis(panels.log_mass, order, 0) - total)
    before = np.concatenate([np.zeros_like(shares[:1]), shares[:-1].cumsum(0)])
    return total - 21 + np.log(tail) * (np.take_along_axis(before, np.argsort(order, 0), 0) <= 2 * tail)


def _integrated(
    integrand: _Integrand,
    log_factor: Callable[[Array], Array] | None = None,
    tail: Array = 1,
    upper: bool = False,
    finer: float = 0,
) -> tuple[_Panels, Array]:
    """Panels that resolve the integrand, times a factor in the offset if one is given; and their log mass.

    That is NaN where the integral diverges or was not resolved. The lower or `upper` `tail` is resolved on its own.
    The log of the tolerance is lowered by `finer`, as far as rounding lets it.
    """

    def function(offsets: Array) -> Array:
        return integrand(offsets) + log_factor(offsets) if log_factor else integrand(offsets)

    def measured(left: Array, width: Array) -> _Panels:
        noise = np.maximum(integrand.noise_at(left), integrand.noise_at(left + width))
        return _measured(function, left, width, noise, wary)

    rungs = integrand.rungs
    if log_factor:
        rungs = np.fmax(rungs + np.stack([log_factor(side) for side in integrand.ladder]), -np.inf)
    edges, failed, wary = _first_edges(integrand, rungs, 30 + finer - np.log(tail))
    panels, rounds = measured(edges[:-1], np.diff(edges, axis=0)), 16 if integrand.inner else 64
    while True:
        total = _log_sum(panels.log_mass)
        at_cliff = panels.log_cliff >= panels.logs.max((0, 1)) - 25 + np.log(tail)
        failed = failed | ~np.isfinite(total) | (at_cliff & (panels.width < np.minimum(integrand.scale, 1))).any(0)
        errors = np.maximum(panels.log_error, panels.log_mass - 24 - finer)  # a tail must not be a sliver of its panel
        excess = np.where(at_cliff, np.inf, errors + finer - _tolerances(panels, total, tail, upper))
        excess = np.where(failed, -np.inf, excess)
        count = int((excess > 0).sum(0).max(initial=0))
        if not (count and rounds) or len(excess) > (_MOST_PANELS_OF_TWO if integrand.is_double else _MOST_PANELS):
            return panels, np.where(failed | (_log_sum(excess) > 4 + finer), np.nan, total)
        order = np.argsort(-excess, 0)
        worst, kept, rounds = panels.take(order[:count]), panels.take(order[count:]), rounds - 1
        half = worst.width / 2
        halves = measured(np.concatenate([worst.left, worst.left + half]), np.concatenate([half, half]))
        panels = _Panels(*map(np.concatenate, zip(kept, halves, strict=True)))


def _converged(what: str, total: Array) -> Array:
    if np.isnan(total).any():
        raise ValueError(f"{what} could not be computed: its integral diverges, or is too irregular")
    return total


def _resolved(what: str, integrand: _Smoothed, **options: Array) -> tuple[_Panels, Array]:
    """`_integrated`, for a ratio of integrals. It raises unless the result is right to the quadrature's accuracy."""
    panels, total = _integrated(integrand, **options)
    shares = np.exp(panels.log_mass - _converged(what, total))
    if ((shares * integrand.noise_at(panels.left + panels.width / 2)).sum(0) > 1e-6 * np.maximum(abs(total), 1)).any():
        raise ValueError(f"{what} could not be computed: rounding hides the shape of the density at these parameters")
    return panels, total


def _log_integral(kernel: Callable[..., Array], low: Array, high: Array, inner: bool = False) -> Array:
    """The log of the integral of exp(kernel).

    Where an `inner` integral fails it is NaN, and the outer one raises if that is where it has mass.
    """
    integrand = _Integrand(kernel, low, high, inner)
    total = _integrated(integrand)[1] + integrand.top
    if inner:
        return total
    if (integrand.noise > 1e-6 * np.maximum(abs(total), 1)).any():
        raise ValueError("a normalising constant could not be computed: the terms of its integrand cancel")
    return _converged("a normalising constant", total)


def _log_mean(kernel: Callable[..., Array], log_factor: Callable[..., Array], low: Array, high: Array) -> Array:
    """The log of the mean of a factor, under the density in proportion to exp(kernel). Both take the same arguments."""
    shape = np.shape(kernel(*_chart(np.zeros(1), low, high)[:3]))
    factor = _OnLine(lambda t: log_factor(*_chart(t, low, high)[:3]), shape)
    widened = _Hinted(lambda *point: kernel(*point) + np.zeros(factor.shape), getattr(kernel, "hints", ()))
    integrand = _Smoothed(widened, low, high)
    weighted = _resolved("a predictive density", integrand, log_factor=lambda offsets: factor(integrand.peak + offsets))
    return weighted[1] - _resolved("a normalising constant", integrand)[1]


class _Level(NamedTuple):
    """The probabilities below and above a quantile. Both are kept, since 1 - p rounds a tiny p away.

    For a continuous law they may be arrays, if all their entries lie in the same half.
    """

    below: Array
    above: Array

    @property
    def is_lower(self) -> bool:
        return bool(np.all(self.below <= self.above))

    @property
    def tail(self) -> Array:
        return np.minimum(self.below, self.above)

    def mirrored(self) -> _Level:
        return _Level(self.above, self.below)

    def normal(self) -> Array:
        return scipy.special.ndtri(self.below) if self.is_lower else -scipy.special.ndtri(self.above)

    def reached(self, log_below: Array, log_above: Array, slack: float = 0.0) -> Array:
        """Whether a point with these tails is at or above the quantile, judged by the smaller tail."""
        if self.is_lower:
            return log_below >= np.log(self.below) - slack
        return log_above <= np.log(self.above) + slack


def _level(level: float) -> _Level:
    if not 0 < level < 1:
        raise ValueError(f"the level is {level!r}, but must lie strictly between 0 and 1")
    return _Level(float(level), 1 - float(level))


_TINY = float(np.finfo(float).tiny)


class _Family(NamedTuple):
    """A law as scipy.stats names and parametrises it. A discrete one has no scale.

    `standard` builds our own law at location 0 and scale 1 from the shapes, if SciPy's quantiles are not to be trusted.
    """

    name: str
    shapes: tuple[Array, ...]
    loc: Array
    scale: Array
    standard: Callable[..., _Law] | None = None


@np.errstate(all="ignore")
def _own_quantiles(standard: Callable[..., _Law], is_upper: bool, tails: Array, *shapes: Array) -> Array:
    """The points with these lower or upper tails, as a scipy.stats law asks for them."""
    tails, *spread = np.broadcast_arrays(tails, *shapes)
    below, above = (1 - tails, tails) if is_upper else (tails, 1 - tails)
    points = np.empty(tails.shape)
    for half in (below < above, below >= above):
        if half.any():
            points[half] = standard(*(shape[half] for shape in spread)).quantile(_Level(below[half], above[half]))
    return points


class _Law:
    """A law with array parameters. `sample` takes the whole shape of its result."""

    ends: tuple[float, float] | None = None  # of a continuous law's support, which no draw may reach

    def __init__(self, *parameters: Array) -> None:
        self.parameters = parameters

    def frozen(self, shape: tuple[int, ...], loc: Array = 0.0, scale: Array = 1.0) -> Any:
        """The scipy.stats object of loc + scale * y, with parameters of the given shape; None if none fits."""
        found = self.scipy()
        if found is None or np.any(scale < 0):
            return None
        name, shapes, own_loc, own_scale, standard = found
        values = [*shapes, loc + scale * own_loc] + ([] if own_scale is None else [scale * own_scale])
        law = getattr(scipy.stats, name)(*[np.broadcast_to(value, shape or 1).reshape(shape)[()] for value in values])
        if standard:  # a frozen law has its own copy of the family
            law.dist._ppf, law.dist._isf = (functools.partial(_own_quantiles, standard, flag) for flag in (False, True))
        return law

    def scipy(self) -> _Family | None:
        return None

    def mean(self) -> Array:
        raise NotImplementedError

    def variance(self) -> Array:
        raise NotImplementedError

    def quantile(self, level: _Level) -> Array:
        raise NotImplementedError

    def log_sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        """Logs of draws. A law defines this or `sample`."""
        return np.log(self.sample(rng, shape))

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        return np.clip(np.exp(self.log_sample(rng, shape)), _TINY, 1 / _TINY)


def _inside(draws: Array, low: Array, high: Array) -> Array:
    """Draws that were rounded onto an end of their open interval, moved to the nearest float within it."""
    return np.clip(draws, np.nextafter(low + _TINY, np.inf), np.nextafter(high - _TINY, -np.inf))


def _cells_of(table: Array) -> Array:
    """A number for each member of the batch that stands after a table's first axis."""
    return np.arange(table[0].size).reshape(table.shape[1:])


def _looked_up(table: Array, index: Array, cells: Array) -> Array:
    """For each index and cell, the table's entry at that position on its first axis, in that member of its batch."""
    return table.reshape(len(table), table[0].size)[index, cells]


def _search(cumulative: Array, levels: Array, cells: Array) -> Array:
    """For each level, the first position at which its cell's column of `cumulative` reaches it."""
    shape, cumulative = np.broadcast_shapes(np.shape(levels), cells.shape), np.ascontiguousarray(cumulative)
    low, high = np.zeros(shape, np.intp), np.full(shape, len(cumulative) - 1)
    for _ in range(len(cumulative).bit_length()):
        middle = (low + high) // 2
        reached = _looked_up(cumulative, middle, cells) >= levels
        low, high = np.where(reached, low, np.minimum(middle + 1, high)), np.where(reached, middle, high)
    return high


def _normalised(logs: Array) -> Array:
    """Probabilities along the first axis. Dividing, unlike subtracting a log total, makes them sum to 1."""
    top = logs.max(0)
    if not np.isfinite(top).all():
        raise ValueError("a discrete law has no value of finite, positive weight at these parameter values")
    weights = np.exp(logs - top)
    return weights / weights.sum(0)


class _Enumerated(_Law):
    """A discrete law, value by value. Parameters: log kernel, least and greatest value, and perhaps all values."""

    def _weighted(self, power: int = 0, depth: float = 25.0) -> tuple[Array, Array]:
        """The values that count for the moment of this power, and their probabilities."""
        kernel, low, high, *among = self.parameters
        points, logs = _lattice(kernel, low, high, among[0] if among else None, power, depth)
        return points, _normalised(logs)

    def mean(self) -> Array:
        points, weights = self._weighted(1, 20.0)
        return (weights * points).sum(0)

    def variance(self) -> Array:
        points, weights = self._weighted(2, 20.0)
        offsets = points - _pick(points, weights.argmax(0))
        return (weights * (offsets - (weights * offsets).sum(0)) ** 2).sum(0)

    def quantile(self, level: _Level) -> Array:
        points, weights = self._weighted(0, 20.0 - np.log(min(level)))
        if level.below < level.above:
            return _pick(points, (weights.cumsum(0) < level.below * (1 - 1e-14)).sum(0))
        return _pick(points, (weights[:0:-1].cumsum(0) > level.above * (1 + 1e-14)).sum(0))

    def _by_table(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        points, weights = self._weighted(0, 20.0)
        cumulative, cells = weights.cumsum(0), _cells_of(weights)
        return _looked_up(points, _search(cumulative / cumulative[-1], 1 - rng.random(shape), cells), cells)

    def _by_prefixes(self, rng: np.random.Generator, shape: tuple[int, ...], count: int) -> Array:
        """Draws from one running sum of the weights, for members of the batch that differ only in where they end."""
        kernel, low, high = self.parameters
        points = low + _spread(np.arange(count, dtype=float), np.shape(kernel(low + np.zeros(1))) or (1,))
        cumulative = np.logaddexp.accumulate(np.fmax(kernel(points) + 0 * points, -np.inf))
        cells = _cells_of(cumulative)
        total = _looked_up(cumulative, np.asarray(high - low, np.intp), cells)
        draws = low + _search(cumulative, total - rng.standard_exponential(shape), cells)
        return np.where(np.isfinite(total) & (high >= low), draws, np.nan)

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        kernel, low, high, *among = self.parameters
        if among or low is None or high is None:
            return self._by_table(rng, shape)
        count, kernels = int(np.max(high - low, initial=0)) + 1, kernel(low + np.zeros(1))
        if count * np.broadcast(kernels, low, high).size < 1 << 22:
            return self._by_table(rng, shape)
        if np.size(low) == 1 and count * np.size(kernels) <= _MOST_VALUES:
            return self._by_prefixes(rng, shape, count)
        if count > _MOST_VALUES:
            raise ValueError("a discrete law has too many values to enumerate")
        draws, best = np.full(shape, np.nan), np.full(shape, -np.inf)
        for step in range(count):  # a table would be too large: keep the value that wins a race of exponentials
            score = kernel(low + np.full(1, step)) - np.log(rng.standard_exponential(shape))
            wins = (score > best) & (low + step <= high)
            draws, best = np.where(wins, low + step, draws), np.where(wins, score, best)
        return draws


class _Geometric(_Enumerated):
    """A law on a range whose consecutive terms are in one ratio. The log of that ratio is given first."""

    def __init__(self, log_ratio: Array, *parameters: Array) -> None:
        self.log_ratio, self.parameters = log_ratio, parameters

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        _, low, high = self.parameters
        decay = np.minimum(-abs(self.log_ratio), -1e-100)
        steps = np.floor(np.log1p(rng.random(shape) * np.expm1(decay * (high - low + 1))) / decay)
        steps = np.minimum(steps, high - low)
        return np.where(self.log_ratio > 0, high - steps, low + steps)


def _panel_inverse(values: Array, shares: Array) -> Array:
    """Where on a panel from 0 to 1 the interpolant of `values` has gathered these shares of its mass.

    Newton's method is kept inside a bracket, and bisects where it would leave it.
    """
    chebyshev = np.polynomial.chebyshev
    density = np.tensordot(_TO_CHEBYSHEV, values, 1)
    gathered = chebyshev.chebint(density, lbnd=-1)
    wanted = shares * gathered.sum(0)
    x, low, high = 2 * shares - 1, np.full(shares.shape, -1.0), np.ones(shares.shape)
    for _ in range(60):
        excess = chebyshev.chebval(x, gathered, tensor=False) - wanted
        low, high = np.where(excess < 0, x, low), np.where(excess < 0, high, x)
        step = excess / chebyshev.chebval(x, density, tensor=False)
        found = (abs(step) < 1e-11) | (high - low < 1e-11)
        if found.all():
            break
        x = np.where(found, x, np.where((low < x - step) & (x - step < high), x - step, (low + high) / 2))
    return (x + 1) / 2


def _inverse_offsets(panels: _Panels, tails: Array, upper: bool, cells: Array) -> Array:
    """The offsets below which, or if `upper` above which, these shares of the mass lie."""
    panels = panels.take(np.argsort(-panels.left if upper else panels.left, 0))
    masses = _normalised(panels.log_mass)
    before = np.concatenate([np.zeros_like(masses[:1]), masses[:-1].cumsum(0)])
    cumulative = before + masses
    index = _search(cumulative / cumulative[-1], tails, cells)
    shares = np.clip((tails - _looked_up(before, index, cells)) / _looked_up(masses, index, cells), 0, 1)
    values = np.moveaxis(np.exp(panels.logs - panels.logs.max(1, keepdims=True)), 1, 0)[:: -1 if upper else 1]
    within = _panel_inverse(np.array([_looked_up(node, index, cells) for node in values]), shares)
    return _looked_up(panels.left, index, cells) + _looked_up(panels.width, index, cells) * (
        1 - within if upper else within
    )


class _Numeric(_Law):
    """A continuous law, by quadrature. Parameters: log kernel, the ends of its support.

    Moments are taken about the peak, so that a narrow law far from 0 keeps its digits.
    """

    @cached_property
    def _integrand(self) -> _Smoothed:
        return _Smoothed(*self.parameters)

    @cached_property
    def _normalising(self) -> tuple[_Panels, Array]:
        return _resolved("a normalising constant", self._integrand)

    def _point(self, t: Array) -> Array:
        return _chart(t, *self.parameters[1:])[0]

    def _about_peak(self, what: str, power: int, finer: float = 0) -> Array:
        """The mean of (y - peak)^power."""

        def log_factor(offsets: Array) -> Array:
            return power * _log_distance(self._integrand.peak, offsets, *self.parameters[1:])

        log_mass = _resolved(what, self._integrand, finer=finer)[1] if finer else self._normalising[1]
        panels = _resolved(what, self._integrand, log_factor=log_factor, finer=finer)[0]
        return (np.where(panels.left < 0, -1, 1) ** power * np.exp(panels.log_mass - log_mass)).sum(0)

    def mean(self) -> Array:
        """Where the support has both signs, the two sides may cancel, and so each needs more digits."""
        _, low, high = self.parameters
        is_signed = np.any(low is None or low < 0) and np.any(high is None or high > 0)
        return self._point(self._integrand.peak) + self._about_peak("a mean", 1, finer=10 if is_signed else 0)

    def variance(self) -> Array:
        return self._about_peak("a variance", 2) - self._about_peak("a mean", 1) ** 2

    def quantile(self, level: _Level) -> Array:
        tail, upper = level.tail, bool(np.any(level.above < level.below))
        panels = _resolved("a quantile", self._integrand, tail=tail, upper=upper)[0]
        return self._point(self._integrand.peak + _inverse_offsets(panels, tail, upper, _cells_of(panels.left)))

    def _on_line(self, rng: np.random.Generator, shape: tuple[int, ...], cells: Array = None) -> Array:
        panels = self._normalising[0]
        cells = _cells_of(panels.left) if cells is None else cells
        return self._integrand.peak.ravel()[cells] + _inverse_offsets(panels, 1 - rng.random(shape), False, cells)

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...], cells: Array = None) -> Array:
        """`cells` may say from which member of the batch each draw comes."""
        _, low, high = self.parameters
        draws = self._point(self._on_line(rng, shape, cells))
        return _inside(draws, -np.inf if low is None else low, np.inf if high is None else high)

    def log_sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        _, low, high = self.parameters
        t = self._on_line(rng, shape)
        return np.logaddexp(np.log(low), t if high is None else np.log(high - low) - np.logaddexp(0, -t))


class _Seen(NamedTuple):
    """Of each atom: its block, and a row that says how often it was given each of the `counts`."""

    n: float
    size: int
    blocks: Array
    counts: Array
    times: Array
    at_risk: Array  # how many of the n observations are, in each block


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


def _seen(
    name: str,
    x: Array,
    blocks: Array,
    weights: Array,
    size: int,
    at_risk: tuple[str, Array] | None = None,
    **domain: Any,
) -> _Seen:
    """`at_risk` has the name and the values of a table of observations by blocks, if there is censoring."""
    rows, columns, values, (length, atoms) = _nonzero(name, x, **domain)
    if blocks is None and size > 1 and atoms:
        raise ValueError(f"there are {size} blocks: give blocks=..., with the block of each column of {name}")
    weights = _vector("weights", 1 if weights is None else weights, length, at_least=0)
    places = _labels("blocks", _vector("blocks", 0 if blocks is None else blocks, atoms)[:, None], 0, size)[:, 0]
    counts, which = np.unique(values, return_inverse=True)
    times = np.bincount(columns * len(counts) + which, weights[rows], atoms * len(counts)).reshape(atoms, len(counts))
    if not times.any(1).all():
        raise ValueError(f"no observation counts the atom {name}[:, {times.any(1).argmin()}]: leave its column out")
    watched = None
    if at_risk:
        label, flags = at_risk
        watched = np.broadcast_to(
            _vector(label, flags, size, length, at_least=0, at_most=1, whole=True), (length, size)
        )
        for row, column in np.c_[rows, columns][watched[rows, places[columns]] == 0][:1]:
            raise ValueError(f"{name}[{row}, {column}] counts an atom, but {at_risk[0]}[{row}, {places[column]}] is 0")
    exposed, missed = np.zeros(size), np.zeros(atoms)
    for part in _exact_slices(weights):  # a difference of rounded totals could lose all the weight that missed an atom
        in_blocks = np.full(size, part.sum()) if watched is None else part @ watched
        exposed += in_blocks
        missed += in_blocks[places] - np.bincount(columns, part[rows], atoms)
    return _Seen(float(weights.sum()), size, places, np.r_[0.0, counts], np.column_stack([missed, times]), exposed)


class _Jumps(NamedTuple):
    """A model. A `jump` is a point of a quadrature, with its gaps to the ends."""

    log_intensity: Callable  # of a jump and of the entries of `vectors`
    log_chance: Callable  # of a jump and a count
    log_missed: Callable  # of the count 0, without the gaps: exact where the jump is tiny
    count_law: Callable
    vectors: tuple[Array, ...]
    largest: Array  # jump
    most: Array  # count
    hints: tuple[Callable, ...] = ()  # for the quadrature of the intensity, with the same arguments

    def hinted(self, kernel: Callable, blocks: Array) -> _Hinted:
        def in_blocks(hint: Callable) -> Callable:
            return lambda *jump: hint(*jump, *(vector[blocks] for vector in self.vectors))

        return _Hinted(kernel, tuple(map(in_blocks, self.hints)))

    def intensity(self, jump: tuple[Array, ...], blocks: Array) -> Array:
        return self.log_intensity(*jump, *(vector[blocks] for vector in self.vectors)) + np.zeros(np.shape(blocks))

    def missed(self, jump: tuple[Array, ...]) -> Array:
        return np.where(jump[0] < jump[1], self.log_missed(jump[0]), self.log_chance(*jump, 0.0))

    def first_seen(self, blocks: Array, before: Array, during: Array) -> Callable:
        """The log intensity of the atoms that `before` observations miss, and some of `during` more count."""

        def kernel(*jump: Array) -> Array:
            missed = self.missed(jump)
            return self.intensity(jump, blocks) + _times(before, missed) + _log_expm1(during * missed)

        return self.hinted(kernel, blocks)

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
    """`hyperparameters` are those of the unseen atoms. Summaries are of the seen atoms' jumps, column by column.

    Predictions are for observations that are at risk in every block.
    """

    def __init__(self, seen: _Seen, hyperparameters: Any, model: _Jumps) -> None:
        self.n, self.blocks, self.hyperparameters = seen.n, seen.blocks, hyperparameters
        self._seen, self._model = seen, model

    def __repr__(self) -> str:
        return f"<{len(self.blocks)} atoms seen in {self.n:g} observations; the others: {self.hyperparameters}>"

    @cached_property
    def _kinds(self) -> tuple[Array, Array]:
        """One atom of each kind, and each atom's kind. Atoms of one block and one tally share their law."""
        table = np.column_stack([self.blocks, self._seen.times])
        _, examples, kinds = np.unique(table, return_index=True, return_inverse=True, axis=0)
        return examples, kinds.ravel()

    def _kernel(self, atoms: Array) -> Callable[..., Array]:
        """The log kernel of the jumps of these atoms."""
        model, blocks, tallies = self._model, self.blocks[atoms], self._seen.times[atoms].T

        def kernel(*jump: Array) -> Array:
            total = model.intensity(jump, blocks) + _times(tallies[0], model.missed(jump))
            for count, times in zip(self._seen.counts[1:], tallies[1:], strict=True):
                total = total + _times(times, model.log_chance(*jump, count))
            return total

        return model.hinted(kernel, blocks)

    def _expected(self, before: Array, during: Array) -> Array:
        """The mean number of atoms in each block that `before` observations miss, and `during` more do not."""
        return np.exp(self._model.log_mass(self._model.first_seen(np.arange(self._seen.size), before, during)))

    @cached_property
    @np.errstate(all="ignore")
    def log_evidence(self) -> float:
        if not self.n:
            return 0.0
        examples, kinds = self._kinds
        exposed = self._seen.at_risk
        unseen = self._expected(0, np.where(exposed > 0, exposed, 1))[exposed > 0]
        return float(self._model.log_mass(self._kernel(examples))[kinds].sum() - unseen.sum())

    @np.errstate(all="ignore")
    def new_atoms(self, n: int = 1) -> Array:
        """In each block, the Poisson mean of the number of new atoms in the next `n` observations."""
        return self._expected(self._seen.at_risk, _whole("n", n, 1))

    @np.errstate(all="ignore")
    def log_predictive(self, counts: Array) -> Array:
        """For each seen atom, the log chance that the next observation gives it this count. One may stand for all."""
        model = self._model
        counts = _vector("counts", counts, len(self.blocks), at_least=0, at_most=model.most, whole=True)
        pairs = np.column_stack([self._kinds[1], counts])
        _, asked, back = np.unique(pairs, return_index=True, return_inverse=True, axis=0)
        logs = _log_mean(self._kernel(asked), lambda *jump: model.log_chance(*jump, counts[asked]), 0, model.largest)
        return logs[back.ravel()]

    @cached_property
    def _law(self) -> _Numeric:
        """The law of each kind of atom."""
        return _Numeric(self._kernel(self._kinds[0]), 0, self._model.largest)

    @np.errstate(all="ignore")
    def mean(self) -> Array:
        return self._law.mean()[self._kinds[1]]

    @np.errstate(all="ignore")
    def variance(self) -> Array:
        return self._law.variance()[self._kinds[1]]

    @np.errstate(all="ignore")
    def quantile(self, level: float) -> Array:
        return self._law.quantile(_level(level))[self._kinds[1]]

    def interval(self, level: float = 0.95) -> tuple[Array, Array]:
        """The lower and upper ends of an equal-tailed credible interval for each seen atom's jump."""
        _level(level)
        return self.quantile((1 - level) / 2), self.quantile((1 + level) / 2)

    @np.errstate(all="ignore")
    def sample(self, draws: int, rng: np.random.Generator | int | None = None) -> Array:
        shape = _whole("draws", draws, 0), len(self.blocks)
        return self._law.sample(np.random.default_rng(rng), shape, self._kinds[1])

    @np.errstate(all="ignore")
    def sample_predictive(self, n: int = 1, rng: np.random.Generator | int | None = None) -> tuple[Array, Array]:
        """The counts of `n` more observations, with new atoms in columns after the seen ones; and each one's block."""
        model, rng, n = self._model, np.random.default_rng(rng), _whole("n", n, 1)
        arrivals = np.ravel(rng.poisson(self._expected(self._seen.at_risk + np.arange(n)[:, None], 1)))
        first, blocks = np.divmod(np.repeat(np.arange(arrivals.size), arrivals), self._seen.size)
        before = self._seen.at_risk[blocks] + first
        new = _Numeric(model.first_seen(blocks, before, 1), 0, model.largest).sample(rng, blocks.shape)
        jumps = np.r_[self.sample(1, rng)[0], new]
        counts = _float(model.count_law(jumps).sample(rng, (n, len(jumps))))
        later = counts[:, len(self.blocks) :]
        later[np.arange(n)[:, None] < first] = 0
        later[first, np.arange(len(first))] = model.counted(new, rng)
        return _integers("a count", counts), np.r_[self.blocks, blocks]


_LEFT_OVER = 0.01  # the share of the hazard whose jumps are too small to be drawn, and count by their mean


_MOST_JUMPS = 1 << 22  # that are drawn at a time


def _seen_deaths(died: Array, lived: Array, size: int) -> _Seen:
    """The deaths in a block are at one time, and so at one atom."""
    died, lived = _vector("died", died, size, at_least=0), _vector("lived", lived, size, at_least=0)
    blocks, at_risk = np.flatnonzero(died), died + lived
    return _Seen(float(at_risk.max()), size, blocks, np.array([0.0, 1.0]), np.c_[lived, died][blocks], at_risk)


class _SurvivalAtoms(Atoms):
    """A subject lives through a block if it counts none of the atoms there."""

    def log_survival(self) -> Array:
        """The log predictive chance of living through each block."""
        logs = -self.new_atoms()
        if len(self.blocks):
            logs[self.blocks] += self.log_predictive(0)
        return logs

    @np.errstate(all="ignore")
    def sample_log_survival(self, draws: int, rng: Any = None) -> Array:
        """Draws of the log chance of living through each block.

        Of the infinitely many unseen jumps, those are drawn that some of very many more subjects would count. The
        others are so small that their mean stands for them.
        """
        model, at_risk, size = self._model, self._seen.at_risk, self._seen.size
        draws, rng, many = _whole("draws", draws, 0), np.random.default_rng(rng), 100 * (at_risk + 1)
        whole = self.new_atoms()
        while (is_large := (rest := self._expected(at_risk + many, 1)) > _LEFT_OVER * whole + 1e-300).any():
            many = np.where(is_large, 100 * many, many)
        rates = self._expected(at_risk, many)
        if not rates.sum() < _MOST_JUMPS / 16:
            raise ValueError("the prior has too many small jumps to draw: use discrete hazards, in fine steps")
        law = _Numeric(model.first_seen(np.arange(size), at_risk, many), 0, model.largest)
        logs, step = np.tile(-rest, (draws, 1)), int(_MOST_JUMPS / (rates.sum() + size))
        for part in np.split(logs, range(max(step, 1), draws, max(step, 1))):
            cells = np.repeat(np.arange(part.size), rng.poisson(rates, part.shape).ravel())
            if len(cells):
                jumps = law.sample(rng, cells.shape, cells % size)
                part += np.bincount(cells, model.log_missed(jumps), part.size).reshape(part.shape)
        if len(self.blocks):
            logs[:, self.blocks] += model.log_missed(self.sample(draws, rng))
        return logs
