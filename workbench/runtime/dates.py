"""Dates and durations as numbers, in a unit that the user has named."""

import datetime
from typing import Any, NamedTuple

import numpy as np

from workbench.runtime.intake import _entry, _has, _is_collection
from workbench.runtime.kept_data import Data, refuse_first

Duration = str | datetime.timedelta | np.timedelta64
Date = str | datetime.date | np.datetime64
_SECONDS = {"second": 1.0, "minute": 60.0, "hour": 3600.0, "day": 86400.0, "week": 604800.0, "year": 31557600.0}
_SECOND = np.timedelta64(1, "s")


class Clock(NamedTuple):
    """Time since an origin, which is written in ISO form, in units of so many seconds."""

    origin: str
    unit: float

    def numbers(self, name: str, values: Data) -> np.ndarray:
        (whole, fraction), (origin, start) = _split(times_of(name, values, "M")), _split(np.datetime64(self.origin))
        return ((whole - origin) / _SECOND + (fraction - start)) / self.unit

    def dates(self, numbers: np.ndarray) -> np.ndarray:
        """The dates to the nearest millisecond, in the coarsest of days, seconds and milliseconds that holds them."""
        finite, (origin, start) = np.isfinite(numbers), _split(np.datetime64(self.origin))
        ticks = np.rint((np.where(finite, numbers, 0) * self.unit + start) * 1e3).astype("m8[ms]")
        found = np.where(finite, origin + ticks, np.datetime64("NaT", "ms"))
        return next(
            found.astype(kind) for kind in ("M8[D]", "M8[s]", "M8[ms]") if (found.astype(kind) == found)[finite].all()
        )


def clock_of(unit: Duration, origin: Date) -> Clock:
    whole, fraction = _split(moment := times_of("origin", [origin], "M")[0])
    return Clock(str(moment).rstrip("0") if fraction else str(whole), seconds_of(unit))


def _split(times: Any) -> tuple[Any, Any]:
    """Whole seconds and their fractions apart, since nanoseconds overflow in 292 years."""
    whole = times.astype("M8[s]")
    return whole, (times - whole) / _SECOND


def seconds_of(unit: Duration) -> float:
    """The length of a duration, or of a unit by its name. A year has 365.25 days."""
    if isinstance(unit, str):
        if unit.removesuffix("s") not in _SECONDS:
            raise ValueError(f"the unit is {unit!r}, but must be a duration or one of {', '.join(_SECONDS)}")
        return _SECONDS[unit.removesuffix("s")]
    seconds = float(durations("the unit", [unit])[0])
    if not seconds > 0:
        raise ValueError(f"the unit is {unit!r}, but must be positive")
    return seconds


def durations(name: str, values: Data) -> np.ndarray:
    """In seconds."""
    found = times_of(name, values, "m")
    if np.datetime_data(found.dtype)[0] in ("Y", "M"):
        raise ValueError(f"{name} is in months or years, which have no fixed length: give days")
    return found / _SECOND


def times_of(name: str, values: Any, kind: str) -> np.ndarray:
    """Dates (kind "M") or durations ("m") as NumPy's. A date with a time zone is moved to UTC."""
    values = values.compute() if _has(values, "__dask_graph__") else values
    array = np.asarray(list(values) if _is_collection(values) and not _has(values, "__array__") else values)
    if array.dtype.kind != kind:
        entries = [_time(_entry(name, index), entry, kind) for index, entry in np.ndenumerate(array.astype(object))]
        array = np.array(entries, f"{kind}8" if entries else f"{kind}8[s]").reshape(array.shape)
    refuse_first(name, array, np.isnat(array) | np.ma.getmask(values if _has(values, "filled") else False), "given")
    return array


def _time(name: str, entry: Any, kind: str) -> np.datetime64 | np.timedelta64:
    if entry is None or entry != entry:
        raise ValueError(f"{name} is missing")
    if _has(entry, "to_numpy"):  # pandas keeps nanoseconds, which Python's own types lack
        entry = entry.to_numpy()
    if kind == "m" and isinstance(entry, datetime.timedelta | np.timedelta64):
        return np.timedelta64(entry)
    if kind == "M" and isinstance(entry, str):
        try:
            entry = datetime.datetime.fromisoformat(entry)
        except ValueError:
            raise ValueError(f"{name} is {entry!r}, but a date is written like '1958-03-29'") from None
    if isinstance(entry, datetime.datetime) and entry.tzinfo:
        entry = entry.astimezone(datetime.UTC).replace(tzinfo=None)
    if kind == "M" and isinstance(entry, datetime.date | np.datetime64):
        return np.datetime64(entry)
    raise ValueError(f"{name} is {entry!r}, but must be a {'date' if kind == 'M' else 'duration'}")
