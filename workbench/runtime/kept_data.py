"""What a posterior or a process keeps of a user's data: checked copies, in types that cannot overflow."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from workbench.runtime.intake import _array, _entry, _has, _is_real, _labels_of, _read

Data: TypeAlias = ArrayLike | Iterable[object]  # whatever the door reads: see `intake`
Columns: TypeAlias = dict[str, list[str | int]]  # for each argument that came as a frame, its column names


def floats(name: str, values: Data) -> np.ndarray:
    """A copy as floats. A masked entry is NaN."""
    return _array(name, values).astype(float)


def is_missing(entry: object) -> bool:
    """None, NaN or pandas' NA, which is neither equal nor unequal to itself."""
    return entry is None or not isinstance(same := entry == entry, bool | np.bool_) or not same


def with_gaps(name: str, values: Data) -> np.ndarray:
    """Real numbers, with NaN for each missing entry. They may share the caller's memory."""
    array = _read(name, values)
    if array.dtype == object:
        array = np.where(np.vectorize(is_missing, [bool])(array), np.nan, array)
    return _array(name, array)


def finite(name: str, values: Data) -> np.ndarray:
    """A copy as floats, none of which is missing or infinite."""
    found = floats(name, values)
    refuse_first(name, found, ~np.isfinite(found), "a finite number")
    return found


def frequencies(weights: Data | None, count: int) -> np.ndarray:
    """How often each of `count` observations was seen: once each, if there are no weights."""
    if weights is None:
        return np.ones(count)
    found = floats("weights", weights)
    if found.shape != (count,):
        raise ValueError(f"weights has shape {found.shape}, but there are {count} observations")
    refuse_first("weights", found, ~(np.isfinite(found) & (found >= 0)), "a finite number that is at least 0")
    return found


def points(name: str, values: Data) -> np.ndarray:
    """A copy of values that are told apart exactly: all 64-bit integers, all finite floats, or all text."""
    array = _read(name, values)
    if array.dtype.kind in "OT" or (array.dtype == np.uint64 and array.max(initial=0) >= 2**63):
        array = _of_one_type(name, array.astype(object))
    if array.dtype.kind not in "fiubU" or array.ndim == 0:
        raise ValueError(f"{name} must be an array of real numbers or of text")
    if array.dtype.kind == "f":
        return finite(name, array) + 0.0  # this turns -0.0 into 0.0
    return array.copy() if is_text(array) else array.astype(np.int64)


def is_text(values: np.ndarray) -> bool:
    return values.dtype.kind == "U"


def joined(name: str, parts: Sequence[np.ndarray]) -> np.ndarray:
    """Arrays of points, one after another. NumPy alone would round large integers that meet floats."""
    parts = [part for part in parts if len(part)] or [np.empty(0)]
    kinds = {part.dtype.kind for part in parts}
    if "U" in kinds and len(kinds) > 1:
        raise ValueError(f"{name} are all numbers, or all text")
    whole = np.concatenate(parts)
    if len(kinds) > 1 and (abs(whole) >= 2.0**53).any():
        return points(name, np.concatenate(parts, dtype=object))
    return whole


def in_known_order(arguments: dict[str, Any], columns: Columns) -> dict[str, Any]:
    """Vector arguments, with each frame's columns in the order that they had before.

    Nothing moves if some argument has no names, since its entries may follow either order. The door then refuses.
    """
    if not all(_has(value, "columns") and _has(value, "__array__") for value in arguments.values()):
        return arguments
    ordered = dict(arguments)
    for name, frame in arguments.items():
        labels, before = _labels_of(frame)[1], columns.get(name, [])
        if labels != before and len(labels) == len(before) == len(set(before)) and set(labels) == set(before):
            ordered[name] = frame.select(before) if _has(frame, "select") else frame[before]
    return ordered


def _of_one_type(name: str, entries: np.ndarray) -> np.ndarray:
    """Python objects as an array of text, of integers or of floats, if that changes none of them."""
    kinds = set(map(type, entries.flat))

    def among(chosen: Iterable[type]) -> np.ndarray:
        wanted = set(chosen)
        return np.array([type(entry) in wanted for entry in entries.flat], bool).reshape(entries.shape)

    if texts := {kind for kind in kinds if issubclass(kind, str)}:
        if texts != kinds:
            refuse_first(name, entries, ~among(texts), "text")
        return entries.astype(str)
    refuse_first(name, entries, ~among(filter(_is_real, kinds)), "a number")
    whole = among(kind for kind in kinds if issubclass(kind, int | np.integer))
    if whole.all() and all(abs(int(entry)) < 2**63 for entry in entries.flat):
        return entries.astype(np.int64)
    rounded = floats(name, entries)
    inexact = np.zeros(entries.shape, bool)
    inexact[whole] = [int(entry) != int(float(entry)) for entry in entries[whole]]
    refuse_first(name, entries, inexact, "given as a float or as text: these numbers are not all 64-bit integers")
    return rounded


def whole_number(name: str, value: object, least: int) -> int:
    """A size, a depth or an order as a Python integer, which cannot wrap around as a narrow NumPy one would."""
    if not isinstance(value, int | np.integer) or not _is_real(type(value)) or value < least:
        raise ValueError(f"{name} is {value!r}, but must be an integer that is at least {least}")
    return int(value)


def refuse_first(name: str, values: np.ndarray, bad: np.ndarray, demand: str) -> None:
    """If any entry is bad, raise an error that names the first and says what it must be."""
    if bad.any():
        index = np.argwhere(bad)[0].tolist()
        raise ValueError(f"{_entry(name, index)} is {values.item(*index)!r}, but must be {demand}")
