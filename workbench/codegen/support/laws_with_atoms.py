"""Laws that put some of their mass on single points, and spread the rest."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import scipy

from workbench.codegen.support.inputs import Array
from workbench.codegen.support.kernel_survey import _Smoothed
from workbench.codegen.support.law_interface import _TINY, _Law
from workbench.codegen.support.line_charts import _chart
from workbench.codegen.support.quadrature import _resolved
from workbench.codegen.support.quantiles import _Level


def _log_weight(log_height: Callable, constant: Array, kernel: Callable, low: Array, high: Array) -> Array:
    """The constant plus the log integral of exp(kernel). `log_height` is their sum at a point, with all its digits.

    Where the two are large and cancel, the quadrature gives only the shape of the peak, and that function its height.
    """
    integrand = _Smoothed(kernel, low, high)
    log_width = _resolved("the weight between the atoms", integrand)[1]
    plain, is_rough = log_width + integrand.top + constant, integrand.noise > 1e-9
    if not is_rough.any():
        return plain
    peak, above, below, slope = _chart(integrand.peak, low, high)
    if np.any(is_rough & (np.minimum(above, below) < 1e-9 * abs(peak)) & (integrand.noise > 1e-7)):
        raise ValueError("the weight between the atoms could not be computed: the density peaks too near an end")
    is_rough &= np.minimum(above, below) >= 1e-9 * abs(peak)
    return np.where(is_rough, log_width - integrand(0 * peak[None])[0] + slope + log_height(peak), plain)


class _WithAtoms(_Law):
    """Parameters: the law off the atoms, the log of its weight, and then each atom and the log of its weight."""

    @cached_property
    def _shares(self) -> Array:
        """Along the first axis: the probability of no atom, and that of each."""
        return scipy.special.softmax(np.array(np.broadcast_arrays(*self.parameters[1::2]), float), 0)

    def _average(self, values: list[Array]) -> Array:
        return sum(share * value for share, value in zip(self._shares, values, strict=True))

    def mean(self) -> Array:
        spread, *atoms = self.parameters[::2]
        return self._average([spread.mean(), *atoms])

    def variance(self) -> Array:
        (spread, *atoms), mean = self.parameters[::2], self.mean()
        return self._average([spread.variance() + (spread.mean() - mean) ** 2, *((atom - mean) ** 2 for atom in atoms)])

    def quantile(self, level: _Level) -> Array:
        """The least point that lies at or above some atom, and by which the rest has made up what those atoms lack."""
        atoms, (spread_share, *shares) = self.parameters[2::2], self._shares
        least: Array = np.inf
        for start in (-np.inf, *atoms):
            passed = sum(share * (atom <= start) for share, atom in zip(shares, atoms, strict=True))
            ahead = sum(share * (atom > start) for share, atom in zip(shares, atoms, strict=True))
            lacking, spare = level.below - passed, level.above - ahead
            point = self._spread_quantile(lacking / spread_share, spare / spread_share)
            point = np.where(lacking <= 0, start, np.where(spare < 0, np.inf, np.maximum(point, start)))
            least = np.minimum(least, point)
        return least

    def _spread_quantile(self, below: Array, above: Array) -> Array:
        """At levels that differ by entry. Where they are no probabilities, any number will do."""
        tail = np.minimum(below, above)
        is_asked, is_lower = tail >= 0, below < above
        tail = np.where(is_asked, np.clip(tail, _TINY, 0.5 - 1e-16), 0.25)
        level, spread = _Level(tail, 1 - tail), self.parameters[0]
        lower = spread.quantile(level) if np.any(is_asked & is_lower) else 0.0
        upper = spread.quantile(level.mirrored()) if np.any(is_asked & ~is_lower) else 0.0
        return np.where(is_lower, lower, upper)

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        spread, *atoms = self.parameters[::2]
        draws, left = spread.sample(rng, shape), rng.random(shape)
        for atom, share in zip(atoms, self._shares[1:], strict=True):
            draws = np.where((left >= 0) & (left < share), atom, draws)
            left = left - share
        return draws
