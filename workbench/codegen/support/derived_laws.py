"""Laws that are made of other laws: shifted and scaled, in logs, or side by side."""

from collections.abc import Callable
from typing import Any

import numpy as np

from workbench.codegen.support.inputs import Array
from workbench.codegen.support.law_interface import _inside, _Law
from workbench.codegen.support.quantiles import _Level


class _Affine(_Law):
    """shift + scale * y. Parameters: the law of y, shift, scale."""

    def frozen(self, shape: tuple[int, ...], loc: Array = 0.0, scale: Array = 1.0) -> Any:
        return self.parameters[0].frozen(shape, *self.parameters[1:])

    def mean(self) -> Array:
        law, shift, scale = self.parameters
        return shift + scale * law.mean()

    def variance(self) -> Array:
        law, _, scale = self.parameters
        return scale * law.variance() * scale

    def quantile(self, level: _Level) -> Array:
        law, shift, scale = self.parameters
        return shift + scale * law.quantile(level if np.all(scale > 0) else level.mirrored())

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        law, shift, scale = self.parameters
        draws = shift + scale * law.sample(rng, shape)
        if law.ends is None:
            return draws
        first, second = (shift + scale * end for end in law.ends)
        return _inside(draws, np.minimum(first, second), np.maximum(first, second))


class _Ranged(_Affine):
    """The same on a bounded range, with its upper end as a last parameter. The law of y must have a mirror image.

    Values are measured from the end that is nearer to 0, so that they keep their digits beside it.
    """

    def __init__(self, law: Any, low: Array, scale: Array, high: Array) -> None:
        self.parameters, self.high = (law, low, scale), high

    def _from_nearer_end(self, ask: Callable[[_Law], Array]) -> Array:
        law, low, scale = self.parameters
        downwards = np.abs(self.high) < np.abs(low)
        rising = ask(_Affine(law, low, scale)) if not np.all(downwards) else np.nan
        falling = ask(_Affine(law.mirrored(), self.high, -scale)) if np.any(downwards) else np.nan
        return np.where(downwards, falling, rising)

    def mean(self) -> Array:
        return self._from_nearer_end(lambda law: law.mean())

    def quantile(self, level: _Level) -> Array:
        if self.parameters[0].ends is None:  # whole numbers are exact
            return super().quantile(level)
        return self._from_nearer_end(lambda law: law.quantile(level))

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        if self.parameters[0].ends is None:
            return super().sample(rng, shape)
        return _inside(self._from_nearer_end(lambda law: law.sample(rng, shape)), self.parameters[1], self.high)


class _Log(_Law):
    """log y. Parameter: the law of y."""

    def mean(self) -> Array:
        return self.parameters[0].log_moments()[0]

    def variance(self) -> Array:
        return self.parameters[0].log_moments()[1]

    def quantile(self, level: _Level) -> Array:
        return self.parameters[0].log_quantile(level)

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        return self.parameters[0].log_sample(rng, shape)


class _Joined(_Law):
    """Laws of the first coordinates, one each, and last the law of all the others. First parameter: the length."""

    def _join(self, ask: Callable[[_Law, tuple[int, ...]], Array], rows: tuple[int, ...] = ()) -> Array:
        length, laws = int(self.parameters[0]), self.parameters[1:]
        widths = [1] * min(len(laws) - 1, length) + [length - len(laws) + 1] * (length >= len(laws))
        answers = [ask(law, (*rows, k)) for law, k in zip(laws, widths, strict=False)]
        rows = np.broadcast_shapes(rows, *(np.shape(answer)[:-1] for answer in answers))  # groups have a first axis
        parts = [np.broadcast_to(answer, (*rows, k)) for answer, k in zip(answers, widths, strict=False)]
        return np.concatenate([np.empty((*rows, 0)), *parts], -1)

    def mean(self) -> Array:
        return self._join(lambda law, _: law.mean())

    def variance(self) -> Array:
        return self._join(lambda law, _: law.variance())

    def quantile(self, level: _Level) -> Array:
        return self._join(lambda law, _: law.quantile(level))

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        return self._join(lambda law, part: law.sample(rng, part), shape[:-1])

    def log_sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        return self._join(lambda law, part: law.log_sample(rng, part), shape[:-1])
