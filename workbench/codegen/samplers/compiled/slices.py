"""Slice sampling by shrinkage (Neal, 2003), as a search that asks for the log kernel at one point after another.

It runs on a scale on which the range is the whole line, and a fixed width spans several orders of magnitude.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from workbench.codegen.samplers.compiled.compiling import _compiled

_WIDTH, _MOST_TRIES = 8.0, 2000


class _Slice(NamedTuple):
    value: float  # where the kernel is wanted next; once `is_found`, the draw
    is_found: bool
    low: float
    high: float
    place: float  # the value on the line, as are the next three
    origin: float
    left: float
    right: float
    level: float  # NaN until a point of positive density is known
    tries: int


@_compiled
def _slice_around(value: float, low: float, high: float) -> _Slice:
    if low > -np.inf or high < np.inf:
        place = (np.log(value - low) if low > -np.inf else 0.0) - (np.log(high - value) if high < np.inf else 0.0)
    else:
        place = np.arcsinh(value)
    return _Slice(value, False, low, high, place, place, place, place, np.nan, 0)


@_compiled
def _off_the_line(place: float, low: float, high: float) -> tuple[float, float]:
    """The value at a place, and the log of its derivative up to a constant."""
    if low > -np.inf and high < np.inf:
        return low + (high - low) / (1 + np.exp(-place)), -abs(place) - 2 * np.log1p(np.exp(-abs(place)))
    if low > -np.inf:
        return low + np.exp(place), place
    if high < np.inf:
        return high - np.exp(-place), -place
    return np.sinh(place), np.log(np.cosh(place))


@_compiled
def _slice_on(rng: Generator, search: _Slice, log_kernel: float) -> _Slice:
    """The search, once the log kernel at its value is known."""
    value, _, low, high, place, origin, left, right, level, tries = search
    height = log_kernel + _off_the_line(place, low, high)[1] if low < value < high else -np.inf
    if not np.isnan(level):
        if height >= level or place == origin:
            return _Slice(value, True, low, high, place, origin, left, right, level, tries)
        left, right = (place, right) if place < origin else (left, place)
    elif np.isfinite(height):
        origin, level = place, height + np.log1p(-rng.random())
        left = origin - _WIDTH * rng.random()
        right = left + _WIDTH
    else:  # the start is impossible, so look ever more widely
        left, right = -1 - tries / 20, 1 + tries / 20
    if tries > _MOST_TRIES:
        raise ValueError("a slice step found no value of positive density: check the data, or give start=")
    place = left + (right - left) * rng.random()
    return _Slice(_off_the_line(place, low, high)[0], False, low, high, place, origin, left, right, level, tries + 1)


@_compiled
def _across_atoms(rng: Generator, value: float, atoms: tuple[float, ...]) -> float:
    """A value on the line in which each of these increasing atoms is an interval of length 1; an atom's is uniform."""
    shift = 0.0
    for atom in atoms:
        shift += 1.0 if atom < value else rng.random() if atom == value else 0.0
    return value + shift


@_compiled
def _back_from_atoms(place: float, atoms: tuple[float, ...]) -> float:
    """The value that a place on that line stands for."""
    for atom in atoms:
        if place <= atom + 1:
            return min(place, atom)
        place -= 1
    return place
