"""Copies of what a user gives, as arrays. `np.array` alone would drop a mask, and round or retype labels."""

from typing import Any

import numpy as np


def _with_masks(values: Any) -> Any:
    """A list of masked rows as one masked array."""
    masked = isinstance(values, list | tuple) and np.ma.MaskedArray in set(map(type, values))
    return np.ma.array(values) if masked else values


def floats(values: Any) -> np.ndarray:
    """A masked entry is NaN."""
    return np.array(np.ma.filled(np.asanyarray(_with_masks(values), float), np.nan))


def frequencies(weights: Any, count: int) -> np.ndarray:
    found = np.ones(count) if weights is None else floats(weights)
    if found.shape != (count,):
        raise ValueError(f"weights has shape {found.shape}, but there are {count} observations")
    refuse_first("weights", found, ~(np.isfinite(found) & (found >= 0)), "a finite number that is at least 0")
    return found


def points(name: str, values: Any) -> np.ndarray:
    """Numbers, or labels that are all text, without missing entries."""
    values = _with_masks(values)
    array = np.array(values)
    if np.ma.is_masked(values):
        refuse_first(name, array, values.mask, "unmasked")
    rounded = array.dtype.kind == "f" and not hasattr(values, "dtype") and (abs(array) >= 2.0**53).any()
    if rounded or array.dtype.kind == "O" or (array.dtype.kind == "U" and not isinstance(values, np.ndarray)):
        array = _typed(name, np.array(values, object))
    if array.dtype.kind not in "fiubU" or array.ndim == 0:
        raise ValueError(f"{name} must be an array of real numbers or of text")
    if array.dtype == np.uint64:  # with a signed type, it would be promoted to float
        array = array.astype(np.int64) if array.max(initial=0) < 2**63 else _typed(name, array.astype(object))
    if array.dtype.kind == "f":
        array = array.astype(float, copy=False)
        array += 0.0  # -0.0 is 0.0
        refuse_first(name, array, ~np.isfinite(array), "a finite number")
    return array


def _typed(name: str, entries: np.ndarray) -> np.ndarray:
    def each(test: Any) -> np.ndarray:
        return np.vectorize(test, otypes=[bool])(entries)

    if (is_text := each(lambda entry: isinstance(entry, str))).any():
        refuse_first(name, entries, ~is_text, "text")
        return entries.astype(str)
    refuse_first(name, entries, each(lambda entry: not hasattr(entry, "__float__")), "a number")
    if each(lambda entry: isinstance(entry, int | np.integer) and abs(int(entry)) < 2**63).all():
        return entries.astype(np.int64)
    inexact = each(lambda entry: isinstance(entry, int | np.integer) and float(entry) != int(entry))
    refuse_first(name, entries, inexact, "given as a float or as text: these numbers are not all 64-bit integers")
    return entries.astype(float)


def refuse_first(name: str, values: np.ndarray, bad: np.ndarray, demand: str) -> None:
    if bad.any():
        index = [int(position) for position in np.argwhere(bad)[0]]
        raise ValueError(f"{name}{index} is {values.item(*index)!r}, but must be {demand}")
