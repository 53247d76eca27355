"""Reads and checks what a user gives a sampler, before anything compiles.

`workbench generate` copies these routines into each sampler, which is why their names are private.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache
from inspect import signature
from typing import NamedTuple

import numpy as np

from workbench.runtime.intake import Array, _agreed, _array, _entry, _in_same_rows, _labels_of, _listed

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
