"""Discrete laws of one coordinate whose summaries are summed value by value."""

import numpy as np

from workbench.codegen.support.inputs import Array
from workbench.codegen.support.lattice_sums import _MOST_VALUES, _lattice
from workbench.codegen.support.law_interface import _Law
from workbench.codegen.support.line_charts import _pick, _spread
from workbench.codegen.support.quantiles import _Level


def _cells_of(table: Array) -> Array:
    """A number for each member of the batch that stands after a table's first axis."""
    return np.arange(table[0].size).reshape(table.shape[1:])


def _looked_up(table: Array, index: Array, cells: Array) -> Array:
    """For each index and cell, the table's entry at that position on its first axis, in that member of its batch."""
    return table.reshape(len(table), table[0].size)[index, cells]


def _search(cumulative: Array, levels: Array, cells: Array) -> Array:
    """For each level, the first position at which its cell's column of `cumulative` reaches it."""
    shape, cumulative = np.broadcast_shapes(np.shape(levels), cells.shape), np.ascontiguousarray(cumulative)
    low, high = np.zeros(shape, np.intp), np.full(shape, len(cumulative) - 1)
    for _ in range(len(cumulative).bit_length()):
        middle = (low + high) // 2
        reached = _looked_up(cumulative, middle, cells) >= levels
        low, high = np.where(reached, low, np.minimum(middle + 1, high)), np.where(reached, middle, high)
    return high


def _normalised(logs: Array) -> Array:
    """Probabilities along the first axis. Dividing, unlike subtracting a log total, makes them sum to 1."""
    top = logs.max(0)
    if not np.isfinite(top).all():
        raise ValueError("a discrete law has no value of finite, positive weight at these parameter values")
    weights = np.exp(logs - top)
    return weights / weights.sum(0)


class _Enumerated(_Law):
    """A discrete law, value by value. Parameters: log kernel, least and greatest value, and perhaps all values."""

    def _weighted(self, power: int = 0, depth: float = 25.0) -> tuple[Array, Array]:
        """The values that count for the moment of this power, and their probabilities."""
        kernel, low, high, *among = self.parameters
        points, logs = _lattice(kernel, low, high, among[0] if among else None, power, depth)
        return points, _normalised(logs)

    def mean(self) -> Array:
        points, weights = self._weighted(1, 20.0)
        return (weights * points).sum(0)

    def variance(self) -> Array:
        points, weights = self._weighted(2, 20.0)
        offsets = points - _pick(points, weights.argmax(0))
        return (weights * (offsets - (weights * offsets).sum(0)) ** 2).sum(0)

    def quantile(self, level: _Level) -> Array:
        points, weights = self._weighted(0, 20.0 - np.log(min(level)))
        if level.below < level.above:
            return _pick(points, (weights.cumsum(0) < level.below * (1 - 1e-14)).sum(0))
        return _pick(points, (weights[:0:-1].cumsum(0) > level.above * (1 + 1e-14)).sum(0))

    def _by_table(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        points, weights = self._weighted(0, 20.0)
        cumulative, cells = weights.cumsum(0), _cells_of(weights)
        return _looked_up(points, _search(cumulative / cumulative[-1], 1 - rng.random(shape), cells), cells)

    def _by_prefixes(self, rng: np.random.Generator, shape: tuple[int, ...], count: int) -> Array:
        """Draws from one running sum of the weights, for members of the batch that differ only in where they end."""
        kernel, low, high = self.parameters
        points = low + _spread(np.arange(count, dtype=float), np.shape(kernel(low + np.zeros(1))) or (1,))
        cumulative = np.logaddexp.accumulate(np.fmax(kernel(points) + 0 * points, -np.inf))
        cells = _cells_of(cumulative)
        total = _looked_up(cumulative, np.asarray(high - low, np.intp), cells)
        draws = low + _search(cumulative, total - rng.standard_exponential(shape), cells)
        return np.where(np.isfinite(total) & (high >= low), draws, np.nan)

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        kernel, low, high, *among = self.parameters
        if among or low is None or high is None:
            return self._by_table(rng, shape)
        count, kernels = int(np.max(high - low, initial=0)) + 1, kernel(low + np.zeros(1))
        if count * np.broadcast(kernels, low, high).size < 1 << 22:
            return self._by_table(rng, shape)
        if np.size(low) == 1 and count * np.size(kernels) <= _MOST_VALUES:
            return self._by_prefixes(rng, shape, count)
        if count > _MOST_VALUES:
            raise ValueError("a discrete law has too many values to enumerate")
        draws, best = np.full(shape, np.nan), np.full(shape, -np.inf)
        for step in range(count):  # a table would be too large: keep the value that wins a race of exponentials
            score = kernel(low + np.full(1, step)) - np.log(rng.standard_exponential(shape))
            wins = (score > best) & (low + step <= high)
            draws, best = np.where(wins, low + step, draws), np.where(wins, score, best)
        return draws


class _Spiked(_Enumerated):
    """A law on a range whose values are equally likely, but for the one that is given first."""

    def __init__(self, spike: Array, *parameters: Array) -> None:
        self.spike, self.parameters = spike, parameters

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        kernel, low, high = self.parameters
        among = (low <= self.spike) & (self.spike <= high) & (np.floor(self.spike) == self.spike)
        others = high - low + 1 - among
        odds = kernel(self.spike + np.zeros(1)) - kernel(self.spike + np.ones(1)) - np.log(others)
        other = low + np.floor(rng.random(shape) * others)
        chosen = among & ((others == 0) | (rng.logistic(size=shape) < odds))
        return np.where(chosen, self.spike, other + (among & (other >= self.spike)))


class _Geometric(_Enumerated):
    """A law on a range whose consecutive terms are in one ratio. The log of that ratio is given first."""

    def __init__(self, log_ratio: Array, *parameters: Array) -> None:
        self.log_ratio, self.parameters = log_ratio, parameters

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        _, low, high = self.parameters
        decay = np.minimum(-abs(self.log_ratio), -1e-100)
        steps = np.floor(np.log1p(rng.random(shape) * np.expm1(decay * (high - low + 1))) / decay)
        steps = np.minimum(steps, high - low)
        return np.where(self.log_ratio > 0, high - steps, low + steps)
