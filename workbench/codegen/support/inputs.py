"""Shaping arguments, and checking them against their domains. The runtime's `intake` reads them into arrays.

In a formula the last axis runs over the coordinates, and has length 1 for a scalar. Observations come before it.
"""

import math
from typing import Any

import numpy as np

from workbench.runtime.intake import Array, _array, _entry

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


def _scalar(name: str, value: Array, rows: int | None = None, above: Array = -math.inf, **domain: Any) -> Array:
    """One number or, if `rows` is given, one for each row (-1: any number of rows)."""
    if not domain and type(value) in _PLAIN and type(above) in _PLAIN and above < value < 1e308:  # the usual case
        return np.float64(value)
    if np.ndim(above) or above > -math.inf:
        domain["above"] = above
    array = _float(_array(name, value))
    if array.ndim == 0 or (array.size == 1 and rows != -1):
        return _check(name, array.reshape(()), 0, 0, **domain)[()]
    if rows is None:
        raise ValueError(f"{name} has shape {array.shape}, but must be one number, the same for every observation")
    if array.shape[1:] not in ((), (1,)) or rows not in (-1, len(array)):
        raise ValueError(f"{name} has shape {array.shape}, but must be one number, or one for each of {rows} rows")
    return _check(name, array.reshape(-1, 1), 0, 1, **domain)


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


def _observations(name: str, value: Array, axes: int) -> Array:
    """A sample of scalars or labels (0 axes each), of vectors (1) or of matrices (2), with a row for each."""
    array = _array(name, value)
    if axes == array.ndim - 1:
        return array if axes else array[:, None]
    if axes == 0 and array.shape[1:] in ((), (1,)):
        return array.reshape(-1, 1)
    if array.shape == (0,):
        return array.reshape((0,) * (axes + 1))
    wanted = ["(n,)", "(n, size)", "(n, size, size)"][axes]
    raise ValueError(f"{name} has shape {array.shape}, but must have shape {wanted}: a row for each observation")


def _shaped(name: str, array: Array, *shape: int) -> Array:
    if array.shape == shape:
        return array
    shape = tuple(max(length, 0) for length in shape)
    if array.shape != shape and (len(array) or shape[0]):
        raise ValueError(f"{name} has shape {array.shape}, but the other arguments call for {shape}")
    return array.reshape(shape)


def _labels(name: str, values: Array, first: int, size: int) -> Array:
    if values.dtype is _INDEX and values.size and _unsigned_max(values) < size:
        return values
    return _check(name, values, first, 1, at_least=0, at_most=size - 1, whole=True).astype(np.intp)


def _one_hot(labels: Array, size: int) -> Array:
    return _float(labels == np.arange(size))
