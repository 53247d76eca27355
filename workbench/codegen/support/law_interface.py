"""What every law offers, and the two ways in which a module asks it: for draws, and for summaries."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy

from workbench.codegen.support.inputs import Array
from workbench.codegen.support.quantiles import _Level

_TINY = float(np.finfo(float).tiny)
_LARGEST = float(np.finfo(float).max)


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


@np.errstate(all="ignore")
def _draw(law: _Law, rng: np.random.Generator, shape: tuple[int, ...], name: str, log: bool = False) -> Array:
    draws = law.log_sample(rng, shape) if log else law.sample(rng, shape)
    if not (draws < np.inf if log else np.isfinite(draws)).all():
        raise ValueError(f"{name} cannot be drawn at these parameter values: its law does not fit in float64")
    return draws


@np.errstate(all="ignore")
def _summaries(laws: Sequence[tuple[_Law, tuple[int, ...]]], question: str, *arguments: _Level) -> list[Array]:
    """Ask each (law, shape) for its mean, variance, quantile or scipy.stats object."""
    if question == "frozen":
        return [law.frozen(shape) for law, shape in laws]
    answers = [(getattr(law, question)(*arguments), np.maximum(shape, 0).astype(int)) for law, shape in laws]
    return [np.array(np.broadcast_to(a, shape)) if len(shape) else float(np.asarray(a).item()) for a, shape in answers]
