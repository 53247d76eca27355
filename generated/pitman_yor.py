# Written by `workbench generate`. Change the model, not this file.
# fmt: off
# ruff: noqa
"""The Pitman-Yor process.  The two-parameter Chinese restaurant process (Pitman and Yor, 1997).

One sweep:
    1. m: each item is seated by its predictive weights. Proof: conditional.m by Seated.

No step uses a variable while it is integrated out, so the sweep leaves the posterior invariant.

Variables:
    m[N]: latent, a label on blocks of m
    sigma: known
    theta: known

The conditionals are what was proved. This code is tested against them, not proved.
"""

import math
import os
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from copy import deepcopy
from functools import lru_cache
from importlib import import_module
from inspect import signature
from types import ModuleType
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.random import Generator

Array = Any
DIGEST = "f9426601310509709ac2a2f1e0e34e74807ca15026b8f885015ad4ae1aeb874d"
MODEL = {
    'format': 1,
    'name': 'pitman_yor',
    'identity': '9df9bbb7a819b509a418f893817f9886e216b2e36e504ed5e0b4bd7c51fa1467',
    'system': 'None',
    'structure': {'kind': 'sampler', 'labels': 'm'},
    'options': {},
    'variables': {'m': {'role': 'latent'}, 'sigma': {'role': 'known'}, 'theta': {'role': 'known'}},
    'claims': {
        'joint.normalized': 'proved', 'family.normalized': 'proved', 'family.projective': 'proved',
        'projectors.compose': 'proved', 'limit.marginals': 'proved', 'limit.exists': 'proved'
    },
}


def _compiled(function: Callable[..., Any], inline: bool = False, may_reorder: bool = False) -> Any:
    """Compile on the first call, and keep the machine code beside this file.

    Numba's cache finds a function by the name of its module, so that name is made unique and importable.
    A support routine for arrays is only called from compiled code, so it needs no wrapper.
    """
    function.__module__ = f"_sampler_{DIGEST[:16]}"
    sys.modules.setdefault(function.__module__, ModuleType(function.__module__))
    liberties = {"contract", "reassoc", "nsz"} if may_reorder else {"contract"}
    cache = os.path.isfile(function.__code__.co_filename)
    is_inner = function.__name__.startswith("_") and np.ndarray in function.__annotations__.values()
    options = {"no_cpython_wrapper": is_inner, "no_cfunc_wrapper": True, "forceinline": inline, "fastmath": liberties}
    return numba.njit(function, cache=cache and function.__name__[0] != "_", nogil=True, error_model="numpy", **options)


def _inlined(function: Callable[..., Any]) -> Any:
    return _compiled(function, inline=True)


def _reordered(function: Callable[..., Any]) -> Any:
    """The terms of a sum may be added in any order, so that the processor can add several at once."""
    return _compiled(function, may_reorder=True)


# The steps


@_compiled
def seat_m(rng, m, m_blocks, N, sigma, theta):
    """m: each item is seated by its predictive weights."""
    first = 0
    while first < N:
        room = 2 * m_blocks + 8
        weights = np.zeros(room)
        count_m = np.zeros(room)
        cached = np.zeros(room)
        cached_2 = np.zeros(room)
        for n in range(N):
            count_m[m[n]] += 1
        for b in range(m_blocks):
            cached[b] = abs(count_m[b] - sigma)
            cached_2[b] = abs(count_m[b] - sigma - 1)
        for n in range(first, N):
            if m_blocks + 2 >= room:
                break
            first, old = n + 1, m[n]
            if count_m[old] == 1:
                m_blocks -= 1
                count_m[old] = count_m[m_blocks]
                count_m[m_blocks] = 0.0
                cached[old] = cached[m_blocks]
                cached_2[old] = cached_2[m_blocks]
                _relabel(m, m_blocks, old)
                m[n] = old = -1
            for b in range(m_blocks):
                weights[b] = cached[b]
            if old >= 0:
                weights[old] = cached_2[old]
            weights[m_blocks] = abs(theta + m_blocks * sigma)
            if m_blocks == 0:
                new = 0
            else:
                new = _choose(rng, weights, m_blocks + 1)
                if new < 0:
                    raise ValueError("no value of m has a positive chance: check the data, or give start=")
            if new >= m_blocks:
                new, m_blocks = m_blocks, m_blocks + 1
            if new != old:
                for label, sign in ((old, -1.0), (new, 1.0)):
                    if label >= 0:
                        m[n] = label
                        count_m[m[n]] += sign
                        cached[label] = abs(count_m[label] - sigma)
                        cached_2[label] = abs(count_m[label] - sigma - 1)
    _renumber(m, m_blocks)
    return m, m_blocks


@_compiled
def advance(rng, spare, sweep, draws, thin, given, state, kept):
    """Make draws, each after `thin` sweeps, until one has more blocks than there is room for."""
    (N, sigma, theta) = given
    (m, m_blocks) = state
    (kept_m, ) = kept
    for draw in range(draws):
        for _ in range(thin):
            m, m_blocks = seat_m(rng, m, m_blocks, N, sigma, theta)
            sweep += 1
        if len(kept_m):
            for n in range(N):
                kept_m[draw, n] = m[n]
    return draws, (m, m_blocks,)


def prepare():
    """The statistics of the data, and the other tables that never change."""
    return ()


@_compiled
def seating_chances(block_sizes, m_blocks, sigma, theta):
    """The weights with which one more item joins each block, and with which it starts a new one."""
    weights = np.zeros(m_blocks + 1)
    for b in range(m_blocks):
        weights[b] = block_sizes[b] - sigma
    weights[m_blocks] = theta + m_blocks * sigma
    return weights


@_compiled
def chances_of_new(fewest, most, N, sigma, theta):
    """The chance that one more item starts a block, by the number of blocks."""
    chances = np.zeros(most - fewest + 1)
    for count in range(fewest, most + 1):
        chances[count - fewest] = (theta + count * sigma) / (N + theta)
    return chances


def ranges(sigma):
    """Where the entries of each variable lie."""
    return dict(
        sigma=_Range(low=0, high=1, ends="()"),
        theta=_Range(low=-sigma, ends="()"),
    )


# Support, the same in every sampler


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


_Values = dict[str, Array]


class _Plate(NamedTuple):
    size: str  # the name of its size in the code
    partition: str = ""  # the variable whose blocks it counts


class _Variable(NamedTuple):
    role: str  # "known", "observed" or "latent"
    axes: tuple[str, ...]  # the plate of each axis
    kind: str  # "real", "integer", "one-hot", "label" or "definite"
    labels: str = ""  # the plate of which a label is an element


class _Range(NamedTuple):
    """Where the entries of a variable lie. An end that uses a latent variable is left to the steps."""

    low: Array = -np.inf
    high: Array = np.inf
    ends: str = "()"
    total: Array = None
    among: Array = None


class _Sampler(NamedTuple):
    """A generated sampler. Its functions take their arguments by name, from one pool of values."""

    plates: dict[str, _Plate]
    variables: dict[str, _Variable]
    ranges: Callable[..., dict[str, _Range]]
    prepare: Callable[..., tuple]
    prepared: tuple[str, ...]  # the names of what `prepare` returns
    steps: tuple[tuple[Callable[..., Array], tuple[str, ...]], ...]  # each with the names of what it returns
    advance: Callable[..., tuple]
    state: tuple[str, ...]  # the latent variables, and the number of blocks of each latent partition

    @property
    def latent(self) -> list[str]:
        return [name for name, variable in self.variables.items() if variable.role == "latent"]

    def partition_of(self, name: str) -> str:
        """The latent partition whose blocks carry a variable, or "" if there is none."""
        axes = self.variables[name].axes
        partition = self.plates[axes[0]].partition if axes else ""
        return partition if partition in self.latent else ""

    def shape(self, name: str, values: _Values) -> tuple[int, ...]:
        return tuple(values[self.plates[plate].size] for plate in self.variables[name].axes)


@lru_cache(maxsize=256)
def _parameters_of(function: Callable[..., Array]) -> tuple[str, ...]:
    return tuple(signature(function).parameters)


def _called(function: Callable[..., Array], values: _Values) -> Array:
    with np.errstate(all="ignore"):
        return function(*(values[name] for name in _parameters_of(function)))


def _count(name: str, value: object, least: int) -> int:
    if not isinstance(value, int | np.integer) or isinstance(value, bool | np.timedelta64) or value < least:
        raise ValueError(f"{name} is {value!r}, but must be an integer that is at least {least}")
    return int(value)


def _given(sampler: _Sampler, values: _Values, start: _Values, sizes: Mapping[str, int]) -> _Values:
    """The values and the start as the compiled code takes them, with the size of every plate."""
    needed = [name for name in sampler.variables if name not in sampler.latent]
    for name in (name for name in values if name not in needed):
        advice = "it is latent, so give it in start=" if name in sampler.latent else f"those are {needed}"
        raise TypeError(f"{name!r} is not an observed or known variable: {advice}")
    if missing := [name for name in needed if name not in values]:
        raise TypeError(f"the sampler needs a value for {', '.join(missing)}")
    for name in start:
        if name not in sampler.latent:
            raise ValueError(f"start has {name!r}, which is not one of the latent variables {sampler.latent}")
        if (partition := sampler.partition_of(name)) and partition not in start:
            raise ValueError(f"start has {name}, which has a value for each block, so it needs {partition} too")
    arrays = _read_together(sampler, _listed({**values, **start}))
    pool: _Values = {sampler.plates[plate].size: size for plate, size in _sizes(sampler, arrays, sizes).items()}
    pool |= {name: _laid_out(sampler, name, array, pool) for name, array in arrays.items()}
    for name, bounds in _called(sampler.ranges, pool).items():
        if name in arrays:
            _require_within(name, np.asarray(pool[name]), bounds)
    return pool


def _read_together(sampler: _Sampler, values: _Values) -> _Values:
    """Arrays are paired by position, so row indexes and column names that would pair them otherwise are refused."""
    for plate in sampler.plates:
        values |= _in_same_rows({n: v for n, v in values.items() if sampler.variables[n].axes[:1] == (plate,)})
        columns: dict[str, list] = {}
        for name in (name for name in values if sampler.variables[name].axes[-1:] == (plate,)):
            rows, names = _labels_of(values[name])
            columns = _agreed(columns, name, names)
        for name in (name for name in values if columns and sampler.variables[name].axes == (plate,)):
            rows, names = _labels_of(values[name])
            columns = _agreed(columns, name, rows)
    arrays = {name: _array(name, value) for name, value in values.items()}
    for name, array in arrays.items():
        _require(name, array, np.isfinite(array), "a finite number")
        if sampler.variables[name].kind in ("integer", "one-hot", "label"):
            _require(name, array, (array % 1 == 0) & (abs(array.astype(float)) < 2**53), "a whole number below 2**53")
    return arrays


def _is_coded(variable: _Variable, array: Array) -> bool:
    """Whether one-hot rows are given by the positions of their ones."""
    return variable.kind == "one-hot" and 0 < array.ndim == len(variable.axes) - 1


def _sizes(sampler: _Sampler, arrays: _Values, stated: Mapping[str, int]) -> dict[str, int]:
    free = [name for name, plate in sampler.plates.items() if not plate.partition]
    for plate in (plate for plate in stated if plate not in free):
        raise ValueError(f"sizes has {plate!r}, which is not one of the plates {free}")
    found = {plate: (_count(f"sizes[{plate!r}]", size, 1), "sizes") for plate, size in stated.items()}
    for name, blocks in sampler.plates.items():
        if blocks.partition:
            found[name] = (max(len(np.unique(arrays.get(blocks.partition, 0))), 1), blocks.partition)
    for name, array in arrays.items():
        variable = sampler.variables[name]
        if array.ndim not in (0, len(variable.axes)) and not _is_coded(variable, array):
            wanted = f"have the axes ({', '.join(variable.axes)}), or be" if variable.axes else "be"
            raise ValueError(f"{name} has shape {array.shape}, but must {wanted} one number")
        for axis, length in zip(variable.axes, array.shape, strict=False):
            size, source = found.setdefault(axis, (length, name))
            if length != size or not length:
                demand = f"{source} gives it {size}" if length else "a plate has at least one"
                raise ValueError(f"{name} has {length} elements along the plate {axis}, but {demand}")
    for name, variable in sampler.variables.items():
        if variable.role == "known" and variable.labels and variable.labels not in found:
            groups = [arrays[n].max() for n in arrays if sampler.variables[n].labels == variable.labels]
            found[variable.labels] = (max(int(max(groups)) + 1, 1), name)
    for plate in (plate for plate in free if plate not in found):
        raise ValueError(f"no array shows the size of the plate {plate}: give sizes={{{plate!r}: ...}}")
    return {plate: size for plate, (size, _) in found.items()}


def _laid_out(sampler: _Sampler, name: str, array: Array, sizes: _Values) -> Array:
    """A fresh array of the variable's whole shape, or a plain number. One number for a matrix is its diagonal."""
    variable, shape = sampler.variables[name], sampler.shape(name, sizes)
    if variable.labels and sampler.plates[variable.labels].partition == name:
        array = np.unique(array, return_inverse=True)[1].reshape(array.shape)
    elif variable.labels or _is_coded(variable, array):
        count = sizes[sampler.plates[variable.labels].size] if variable.labels else shape[-1]
        _require(name, array, (array >= 0) & (array < count), f"a label from 0 to {count - 1}")
        array = array if variable.labels else array[..., None] == np.arange(count)
    if variable.kind == "definite":
        array = array if array.ndim else array * np.eye(shape[-1])
        is_symmetric = np.allclose(array, array.swapaxes(-1, -2), rtol=0, atol=1e-10 * abs(array).max())
        if not (is_symmetric and (np.linalg.eigvalsh(array) > 0).all()):
            raise ValueError(f"{name} must be symmetric and positive definite")
    whole = np.array(np.broadcast_to(array, shape), np.int64 if variable.labels else np.float64, order="C")
    return whole if shape else whole[()]


def _require_within(name: str, array: Array, bounds: _Range) -> None:
    for end, demand, holds in (
        (bounds.low, *(("above", np.greater) if bounds.ends[0] == "(" else ("at least", np.greater_equal))),
        (bounds.high, *(("below", np.less) if bounds.ends[1] == ")" else ("at most", np.less_equal))),
    ):
        _require(name, array, holds(array, end), demand, end)
    if bounds.among is not None:
        _require(name, array, np.isin(array, bounds.among), f"one of {[float(each) for each in bounds.among]}")
    if bounds.total is not None:
        totals = array.sum(-1, keepdims=True)
        fits = np.isclose(totals, bounds.total, rtol=1e-9, atol=0)
        _require(f"the sum of {name}", totals[..., 0], fits[..., 0], "", (bounds.total + 0 * totals)[..., 0])


def _require(name: str, array: Array, holds: Array, demand: str, limit: Array = None) -> None:
    if not np.all(holds):
        index = np.unravel_index(np.argmin(holds), np.shape(holds))
        demand += "" if limit is None else f" {np.broadcast_to(limit, array.shape)[index]:g}"
        raise ValueError(f"{_entry(name, index)} is {array[index].item()!r}, but must be {demand.strip()}")


_PIECE_SECONDS, _PIECE_BYTES = 0.2, 1 << 24


class _Chain(NamedTuple):
    state: _Values
    rng: np.random.Generator
    spare: np.random.Generator  # for the variables that are drawn only when they are kept
    sweeps: int = 0
    draws: int = 0
    pace: int = 1  # the length of the next piece


class _Piece(NamedTuple):
    chain: _Chain
    kept: _Values


def _anywhere(sampler: _Sampler, name: str, values: _Values, bounds: _Range, rng: np.random.Generator) -> Array:
    """A random point well inside a variable's domain. A partition starts as one block."""
    variable, shape = sampler.variables[name], sampler.shape(name, values)
    if variable.labels:
        return rng.integers(values[sampler.plates[variable.labels].size], size=shape)[()]
    low, high, gap = bounds.low, bounds.high, np.exp(rng.uniform(-1, 1, shape))
    if variable.kind == "definite":
        point = gap * np.eye(shape[-1])
    elif bounds.among is not None:
        point = rng.choice(np.array(bounds.among, float), shape)
    elif bounds.total is not None and variable.kind == "real":
        point = bounds.total * gap / gap.sum(-1, keepdims=True)
    elif bounds.total is not None:
        point = bounds.total * (gap == gap.max(-1, keepdims=True))
    else:
        with np.errstate(invalid="ignore"):
            from_low = np.where(np.isfinite(high), low + (high - low) * gap / (1 + gap), low + gap)
            point = np.where(np.isfinite(low), from_low, np.where(np.isfinite(high), high - gap, np.log(gap)))
        point = point if variable.kind == "real" else np.round(point)
    return np.array(point, float)[()]


def _started(sampler: _Sampler, values: _Values, start: Iterable[str], rng: np.random.Generator) -> _Chain:
    """A chain at the given start. Whatever that leaves out is drawn given the rest, so that no sweep forgets it."""
    ranges, values = _called(sampler.ranges, values), values | {"rng": rng, "sweep": 0}
    for name in sampler.latent:
        if name in start:
            values[name] = deepcopy(values[name])
        else:
            values[name] = _anywhere(sampler, name, values, ranges.get(name, _Range()), rng)
    for step, changed in sampler.steps if start else ():
        if set(changed).isdisjoint(start):
            result = _called(step, values)
            values |= dict(zip(changed, result if len(changed) > 1 else [result], strict=True))
    return _Chain({name: values[name] for name in sampler.state}, rng, rng.spawn(1)[0])


def _room(sampler: _Sampler, name: str, values: _Values, *leading: int) -> Array:
    """An array for draws of a variable. The rows of blocks that a draw lacks stay NaN."""
    variable, shape = sampler.variables[name], sampler.shape(name, values)
    if sampler.partition_of(name):
        return np.full((*leading, 2 * shape[0] + 8, *shape[1:]), np.nan)
    return np.empty((*leading, *shape), np.int32 if variable.labels else np.float64)


def _advanced(sampler: _Sampler, given: _Values, chain: _Chain, most: int, thin: int, keep: list[str] | None) -> _Piece:
    """The next piece of a chain, of at most that many draws. With None to keep, they are sweeps of the warm-up."""
    began, chain, draws = time.perf_counter(), deepcopy(chain), min(most, chain.pace)
    values = given | chain.state
    kept = {name: _room(sampler, name, values, draws if name in (keep or ()) else 0) for name in sampler.latent}
    with np.errstate(all="ignore"):
        known = tuple(given[name] for name in given if name not in sampler.state)
        current = tuple(chain.state[name] for name in sampler.state)
        counters = (chain.sweeps, draws, thin)
        done, last = sampler.advance(chain.rng, chain.spare, *counters, known, current, tuple(kept.values()))
    state = dict(zip(sampler.state, last, strict=True))
    for name in sampler.latent:
        blocks = sampler.shape(name, given | state)[0] if sampler.partition_of(name) else None
        is_current = keep is None or name in keep
        if is_current and np.isnan(state[name] if blocks is None else state[name][:blocks]).any():
            raise ValueError(f"{name} became NaN: the posterior may be improper, or beyond the range of floats")
        if blocks is not None and name in (keep or ()):  # a piece ends at the first draw that has too many blocks
            kept[name] = _widened(kept[name], 1, blocks)
            kept[name][done - 1, :blocks] = state[name][:blocks]
    is_short = time.perf_counter() - began < _PIECE_SECONDS / 2
    pace = 4 * chain.pace if is_short and done == chain.pace else chain.pace
    pace = min(pace, _PIECE_BYTES // max(sum(array[:1].nbytes for array in kept.values()), 1) + 1)
    counted = chain.draws + (0 if keep is None else done)
    chain = chain._replace(state=state, sweeps=chain.sweeps + done * thin, draws=counted, pace=pace)
    return _Piece(chain, {name: kept[name][:done] for name in keep or ()})


def _widened(array: Array, axis: int, length: int) -> Array:
    """The array with at least this length along an axis. New entries are NaN, where its type has that."""
    if array.shape[axis] >= length:
        return array
    shape = (*array.shape[:axis], length, *array.shape[axis + 1 :])
    wider = np.full(shape, np.nan) if array.dtype.kind == "f" else np.zeros(shape, array.dtype)
    wider[tuple(map(slice, array.shape))] = array
    return wider


class _Chains:
    """Several chains of one sampler on the same data, with the draws that they have kept."""

    def __init__(self, sampler: _Sampler, data: _Values, warmup: int, thin: int, keep: Iterable[str] | None) -> None:
        self.sampler, self.data = sampler, data
        self.warmup, self.thin = _count("warmup", warmup, 0), _count("thin", thin, 1)
        self.keep = list(dict.fromkeys(sampler.latent if keep is None else [keep] if isinstance(keep, str) else keep))
        for name in (name for name in self.keep if name not in sampler.latent):
            raise ValueError(f"keep has {name!r}, which is not one of the latent variables {sampler.latent}")
        sizes = [plate.size for plate in sampler.plates.values()]
        self.given = {name: data[name] for name in (*sizes, *sampler.variables) if name not in sampler.state}
        self.given |= zip(sampler.prepared, _called(sampler.prepare, data), strict=True)
        self.chains: list[_Chain] = []
        self.kept: _Values = {}

    def start(self, count: int, start: Iterable[str], rng: Array) -> None:
        seeds = np.random.default_rng(rng).integers(2**63, size=(count, 2))
        values = self.data | self.given
        self.chains = [_started(self.sampler, values, start, np.random.default_rng(seed)) for seed in seeds]
        self.kept = {name: _room(self.sampler, name, self.data, count, 0) for name in self.keep}

    def extend(self, draws: int, submit: Callable[..., Future], notify: Callable[[], None] = lambda: None) -> None:
        """Go on until each chain has this many draws. `submit` runs `_advanced` on its last four arguments."""
        self.kept = {name: _widened(array, 1, draws) for name, array in self.kept.items()}
        running: dict[Future, int] = {}
        try:
            while True:
                for number, chain in enumerate(self.chains):
                    if number not in running.values() and chain.sweeps < self.warmup:
                        running[submit(chain, self.warmup - chain.sweeps, 1, None)] = number
                    elif number not in running.values() and chain.draws < draws:
                        running[submit(chain, draws - chain.draws, self.thin, self.keep)] = number
                if not running:
                    return
                for future in wait(running, timeout=0.5, return_when=FIRST_COMPLETED).done:
                    self._store(running.pop(future), future.result())
                notify()
        finally:
            for future in running:
                future.cancel()

    def extend_on_threads(self, draws: int, notify: Callable[[], None] = lambda: None) -> None:
        with ThreadPoolExecutor(min(len(self.chains), os.cpu_count() or 1)) as pool:
            self.extend(draws, lambda *piece: pool.submit(_advanced, self.sampler, self.given, *piece), notify)

    def _store(self, number: int, piece: _Piece) -> None:
        """The chain is replaced last, so an interruption leaves it and its draws in agreement."""
        for name, new in piece.kept.items():
            if self.sampler.partition_of(name):
                self.kept[name] = _widened(self.kept[name], 2, new.shape[1])
            self.kept[name][number, self.chains[number].draws :][tuple(map(slice, new.shape))] = new
        self.chains[number] = piece.chain

    def result(self) -> _Values:
        """The draws that every chain has, with the axes (chain, draw, ...)."""
        draws = min(chain.draws for chain in self.chains)
        found = {name: array[:, :draws] for name, array in self.kept.items()}
        for name, array in found.items():
            if self.sampler.partition_of(name):
                is_used = ~np.isnan(array).all(axis=tuple(axis for axis in range(array.ndim) if axis != 2))
                found[name] = array[:, :, : is_used.sum()]
            elif self.sampler.variables[name].kind in ("integer", "one-hot"):
                found[name] = array.astype(np.int64)
        return found


def _new_chains(
    sampler: _Sampler,
    values: _Values,
    *,
    warmup: int,
    chains: int,
    thin: int,
    rng: Array,
    keep: Iterable[str] | None,
    start: Mapping[str, Array] | None,
    sizes: Mapping[str, int] | None,
) -> _Chains:
    for name, mapping in (("start", start), ("sizes", sizes)):
        if not isinstance(mapping, Mapping | None):
            raise TypeError(f"{name} is a dictionary by name, not a {type(mapping).__name__}")
    chains, data = _count("chains", chains, 1), _given(sampler, values, dict(start or {}), sizes or {})
    found = _Chains(sampler, data, warmup, thin, keep)
    found.start(chains, list(start or ()), rng)
    return found


@_reordered
def _position(weights: np.ndarray, count: int, uniform: float) -> int:
    """Where this share of the first `count` weights is reached, or -1 if they have no positive, finite sum."""
    total = 0.0
    for k in range(count):
        total += weights[k]
    if not 0 < total < np.inf:
        return -1
    left, first = uniform * total, 0
    while first + 8 < count:  # eight at a time
        run = 0.0
        for k in range(8):
            run += weights[np.uint64(first + k)]
        if left < run:
            break
        left, first = left - run, first + 8
    for k in range(first, count):
        left -= weights[np.uint64(k)]
        if left < 0:
            return k
    while weights[count - 1] == 0:  # rounding has left a little over
        count -= 1
    return count - 1


@_inlined
def _choose(rng: Generator, weights: np.ndarray, count: int) -> int:
    return _position(weights, count, rng.random())


@_compiled
def _relabel(labels: np.ndarray, old: int, new: int) -> None:
    for n in range(len(labels)):
        labels[n] = new if labels[n] == old else labels[n]


@_compiled
def _renumber(labels: np.ndarray, blocks: int) -> np.ndarray:
    """Number the blocks in order of first appearance. Returns the new number of each."""
    numbers, seen = np.zeros(blocks, np.int64), 0
    for n in range(len(labels)):
        if numbers[labels[n]] == 0:
            seen += 1
            numbers[labels[n]] = seen
        labels[n] = numbers[labels[n]] - 1
    for block in range(blocks):
        numbers[block] -= 1
    return numbers


SAMPLER = _Sampler(
    plates={
        'N': _Plate('N', ''),
        'blocks of m': _Plate('m_blocks', 'm'),
    },
    variables={
        'm': _Variable('latent', ('N',), 'label', 'blocks of m'),
        'sigma': _Variable('known', (), 'real', ''),
        'theta': _Variable('known', (), 'real', ''),
    },
    ranges=ranges,
    prepare=prepare,
    prepared=(),
    steps=(
        (seat_m, ('m', 'm_blocks')),
    ),
    advance=advance,
    state=('m', 'm_blocks'),
)


def sample(draws, /, *, warmup=500, chains=4, thin=1, rng=None, keep=None, start=None, sizes=None, **values):
    """Draws from the posterior by the variable's name, with the axes (chain, draw, ...).

    `values` are the observed and known variables; one number stands for a whole array, and labels count from 0.
    `sizes` has the size of each plate that no array shows, `start` the first values of any latent variables, and
    `keep` the names to return. The chains run on threads. `workbench.runtime.Run` takes the same arguments.
    """
    options = {"warmup": warmup, "chains": chains, "thin": thin, "keep": keep, "start": start, "sizes": sizes}
    draws, run = _count("draws", draws, 1), _new_chains(SAMPLER, values, rng=rng, **options)
    run.extend_on_threads(draws)
    return run.result()
