"""Laws of one coordinate whose summaries are summed or integrated numerically."""

from collections.abc import Callable
from typing import Any

import numpy as np

from workbench.codegen.support.continuous_laws import _TINY, _Law
from workbench.codegen.support.inputs import Array
from workbench.codegen.support.log_space import _log_sum
from workbench.codegen.support.quadrature import _chart, _lattice, _log_integral, _nodes


def _search(cumulative: Array, levels: Array) -> tuple[Array, Callable]:
    """For each level, the first node at which `cumulative` reaches it; and a function that reads nodes there."""
    cells = np.arange(cumulative[0].size).reshape(cumulative.shape[1:])

    def read(array: Array, index: Array) -> Array:
        return array.reshape(len(array), cells.size)[index, cells]

    shape = np.broadcast_shapes(np.shape(levels), cells.shape)
    low, high = np.zeros(shape, np.intp), np.full(shape, len(cumulative) - 1)
    for _ in range(len(cumulative).bit_length()):
        middle = (low + high) // 2
        reached = read(cumulative, middle) >= levels
        low, high = np.where(reached, low, np.minimum(middle + 1, high)), np.where(reached, middle, high)
    return high, read


class _Enumerated(_Law):
    """A discrete law, value by value. Parameters: log kernel, least and greatest value, and perhaps all values."""

    def _weighted(self) -> tuple[Array, Array]:
        points, logs = _lattice(*self.parameters)
        return points, np.exp(logs - _log_sum(logs))

    def _inverse(self, levels: Array) -> Array:
        points, weights = self._weighted()
        cumulative = weights.cumsum(0)
        index, read = _search(cumulative / cumulative[-1], levels)
        return read(points, index)

    def _ask(self, method: str, *arguments: Any) -> Array:
        if method == "ppf":
            return self._inverse(*arguments)
        points, weights = self._weighted()
        mean = np.where(weights > 0, weights * points, 0).sum(0)
        return mean if method == "mean" else np.where(weights > 0, weights * (points - mean) ** 2, 0).sum(0)

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        kernel, low, high, *among = self.parameters
        count = 0 if among or low is None or high is None else int(np.max(high - low, initial=0)) + 1
        if count == 0 or count * np.size(kernel(low + np.zeros(1))) < 1 << 22:
            return self._inverse(1 - rng.random(shape))
        draws, best = np.zeros(shape), np.full(shape, -np.inf)
        for step in range(count):  # a table would be too large: keep the value that wins a race of exponentials
            score = kernel(low + np.full(1, step)) - np.log(rng.standard_exponential(shape))
            wins = (score > best) & (low + step <= high)
            draws, best = np.where(wins, low + step, draws), np.where(wins, score, best)
        return draws


class _Spiked(_Enumerated):
    """A law on a range whose values are equally likely, but for the one that is given first."""

    def __init__(self, spike: Array, *parameters: Any) -> None:
        self.spike, self.parameters = spike, parameters

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        kernel, low, high = self.parameters
        among = (low <= self.spike) & (self.spike <= high) & (np.floor(self.spike) == self.spike)
        others = high - low + 1 - among
        odds = kernel(self.spike + np.zeros(1)) - kernel(self.spike + np.ones(1)) - np.log(others)
        other = low + np.floor(rng.random(shape) * others)
        chosen = among & ((others == 0) | (rng.logistic(size=shape) < odds))
        return np.where(chosen, self.spike, other + (among & (other >= self.spike)))


class _Geometric(_Enumerated):
    """A law on a range whose consecutive terms are in one ratio. The log of that ratio is given first."""

    def __init__(self, log_ratio: Array, *parameters: Any) -> None:
        self.log_ratio, self.parameters = log_ratio, parameters

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        _, low, high = self.parameters
        decay = np.minimum(-abs(self.log_ratio), -1e-100)
        steps = np.floor(np.log1p(rng.random(shape) * np.expm1(decay * (high - low + 1))) / decay)
        steps = np.minimum(steps, high - low)
        return np.where(self.log_ratio > 0, high - steps, low + steps)


class _Numeric(_Enumerated):
    """A continuous law, by quadrature. Parameters: log kernel, the ends of its support."""

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        return self._inverse(rng.random(shape))

    def _weighted(self) -> tuple[Array, Array]:
        kernel, low, high = self.parameters
        t, logs = _nodes(kernel, low, high, 1025)
        return _chart(t, low, high)[0], np.exp(logs - _log_sum(logs))

    def _ask(self, method: str, *arguments: Any) -> Array:
        kernel, low, high = self.parameters
        if method != "ppf":  # raises if the moment is infinite
            _log_integral(
                lambda y, *gaps: kernel(y, *gaps) + (1 + (method == "var")) * np.log(np.hypot(1, y)), low, high
            )
        return super()._ask(method, *arguments)

    def _inverse(self, levels: Array) -> Array:
        kernel, low, high = self.parameters
        t, logs = _nodes(kernel, low, high, 4097 if np.size(kernel(*np.zeros((3, 1)))) < 256 else 257)
        weights = np.exp(logs - _log_sum(logs))
        cumulative = weights.cumsum(0) - weights / 2
        index, read = _search(cumulative, levels)
        after = np.maximum(index, 1)
        below, above = read(cumulative, after - 1), read(cumulative, after)
        share = np.clip((levels - below) / np.maximum(above - below, _TINY), 0, 1)
        return _chart(read(t, after - 1) * (1 - share) + read(t, after) * share, low, high)[0]


class _VonMises(_Law):
    """exp(c cos y + s sin y) on a circle that is cut at `low`. Parameters: c, s, low. Summaries are on that cut."""

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        c, s, low = self.parameters
        return low + (rng.vonmises(np.arctan2(s, c), np.hypot(c, s), shape) - low) % (2 * np.pi)

    def _ask(self, method: str, *arguments: Any) -> Array:
        c, s, low = self.parameters
        return _Numeric(lambda y, *_: c * np.cos(y) + s * np.sin(y), low, low + 2 * np.pi)._ask(method, *arguments)
