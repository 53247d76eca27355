"""Rankings, and their code: for each item, how many earlier items have a later place."""

from collections.abc import Iterator

import numpy as np

from workbench.codegen.support.cycle_codes import _items, _refuse_repeats
from workbench.codegen.support.inputs import Array, _float


def _halves(rows: Array) -> Iterator[tuple[Array, Array]]:
    """The steps of a merge sort: views of the left and right halves of all pairs, of all fours, and so on."""
    for level in range(rows.shape[-1].bit_length() - 1):
        pairs = rows.reshape(-1, 2, 1 << level)
        yield pairs[:, 0], pairs[:, 1]


def _padded(places: Array) -> Array:
    """With more items after all the others, up to a power of 2."""
    size = places.shape[-1]
    padded = np.empty((*places.shape[:-1], 1 << (size - 1).bit_length()), np.intp)
    padded[..., :size], padded[..., size:] = places, np.arange(size, padded.shape[-1])
    return padded


def _at_most(ordered: Array, values: Array, bound: int) -> Array:
    """Row by row, how many of the ordered numbers are at most each value. All lie below the bound."""
    rows = np.arange(len(values))[:, None]
    return np.searchsorted((ordered + bound * rows).ravel(), values + bound * rows, "right") - ordered.shape[1] * rows


def _inversion_code(name: str, rows: Array, first: int) -> Array:
    """For each item, how many earlier items have a later place."""
    places, size = _items(name, rows, first), rows.shape[1]
    if (np.sort(places) != np.arange(size)).any():
        _refuse_repeats(name, rows, first)
    if size <= 256:  # quadratic, but on whole columns of bytes
        columns = np.ascontiguousarray(places.T, np.uint8)
        return _float([(columns[:item] > column).sum(0, np.uint8) for item, column in enumerate(columns)]).T
    padded = _padded(places)
    code = np.zeros_like(padded)
    for (left, right), (_, passed) in zip(_halves(padded), _halves(code), strict=True):
        passed += left.shape[1] - _at_most(np.sort(left), right, padded.shape[1])
    return _float(code[:, :size])


def _from_inversions(code: Array) -> Array:
    """Each item enters at some place, and later ones push it back."""
    size = code.shape[-1]
    places = _padded(np.arange(size) - code)
    for left, right in _halves(places):
        left += _at_most(np.sort(right) - np.arange(right.shape[1]), left, places.shape[-1])
    return places[..., :size]
