"""The labels of groups, and the group that each observation belongs to."""

import datetime
from functools import cached_property
from typing import Any

import numpy as np

from workbench.runtime.dates import times_of
from workbench.runtime.intake import _has, _is_collection, _read
from workbench.runtime.kept_data import Data, points


class Labels:
    """Distinct labels in a fixed order: numbers, truth values, text or dates."""

    def __init__(self, values: np.ndarray) -> None:
        self.values = values
        values.flags.writeable = False

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def _positions(self) -> dict[Any, int]:
        return {key: position for position, key in enumerate(_keys(self.values))}

    def find(self, labels: np.ndarray) -> np.ndarray:
        """The position of each label, or -1."""
        if len(self) and len(labels) and _kind(labels) != _kind(self.values):
            if _kind(self.values) != "dates" or _kind(labels) != "text":
                raise ValueError(f"the groups are labelled by {_kind(self.values)}, unlike {labels[0].item()!r}")
            labels = times_of("by", labels, "M")
        return np.array([self._positions.get(key, -1) for key in _keys(labels)], np.intp)

    def positions(self, labels: np.ndarray) -> np.ndarray:
        found = self.find(labels)
        if (found < 0).any():
            raise KeyError(f"there is no group {labels[found.argmin()].item()!r}")
        return found

    def joined(self, distinct: np.ndarray) -> tuple["Labels", np.ndarray]:
        """These labels followed by the new ones, and the position there of each that was given."""
        if not len(self):
            return Labels(distinct), np.arange(len(distinct))
        found = self.find(distinct)
        if not (is_new := found < 0).any():
            return self, found
        found[is_new] = len(self) + np.arange(is_new.sum())
        new = times_of("by", distinct[is_new], "M") if _kind(self.values) == "dates" else distinct[is_new]
        if new.dtype.kind == self.values.dtype.kind:
            return Labels(np.concatenate([self.values, new])), found
        return Labels(points("by", np.concatenate([self.values, new], dtype=object))), found


def _kind(labels: np.ndarray) -> str:
    return {"U": "text", "M": "dates"}.get(labels.dtype.kind, "numbers")


def _keys(labels: np.ndarray) -> list[Any]:
    return labels.astype("M8[us]").tolist() if _kind(labels) == "dates" else labels.tolist()


def labels_of(name: str, values: Any) -> np.ndarray:
    """One label for each row. It is a copy unless they are 64-bit integers."""
    values = values.compute() if _has(values, "__dask_graph__") else values
    values = list(values) if _has(values, "__next__") else values
    if not _is_collection(values):
        raise ValueError(f"{name} must be a list or a column, with a label for each row")
    first = next(iter(values), None)
    if _has(first, "to_timestamp") or _has(first, "overlaps"):  # a period or a bin of pandas is labelled by its text
        values = [str(label) if type(label) is type(first) else label for label in values]
    if isinstance(first, datetime.date | np.datetime64):
        found = times_of(name, values, "M")
        if (found.astype("M8[us]") != found).any():
            raise ValueError(f"{name} has dates that are finer than a microsecond: label the groups by numbers")
    else:
        found = _read(name, values)
        found = found if found.ndim and found.dtype in (np.int64, bool) else points(name, found)
    if found.ndim != 1:
        raise ValueError(f"{name} has shape {found.shape}, but must have one label for each row")
    return found


def distinct_labels(name: str, values: Data) -> Labels:
    found = labels_of(name, values).copy()
    if len(np.unique(found)) < len(found):
        raise ValueError(f"{name} must be distinct")
    return Labels(found)


def factorised(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct labels in order, and which of them each is. Integers that lie close together need no sort."""
    if len(labels) == 1:
        return labels.copy(), np.zeros(1, np.intp)
    if labels.dtype == np.int64 and len(labels) and int(labels.max()) - (low := int(labels.min())) < 4 * len(labels):
        offsets = labels - low if low else labels
        occurs = np.bincount(offsets) > 0
        return np.flatnonzero(occurs) + low, offsets if occurs.all() else (occurs.cumsum() - 1).take(offsets)
    return np.unique(labels, return_inverse=True)
