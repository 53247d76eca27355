"""Continuous laws of one coordinate whose summaries and draws come by quadrature."""

from functools import cached_property

import numpy as np

from workbench.codegen.support.enumerated_laws import _cells_of, _looked_up, _normalised, _search
from workbench.codegen.support.inputs import Array
from workbench.codegen.support.kernel_survey import _Smoothed
from workbench.codegen.support.law_interface import _inside, _Law
from workbench.codegen.support.line_charts import _chart, _log_distance
from workbench.codegen.support.quadrature import _TO_CHEBYSHEV, _Panels, _resolved
from workbench.codegen.support.quantiles import _Level


def _panel_inverse(values: Array, shares: Array) -> Array:
    """Where on a panel from 0 to 1 the interpolant of `values` has gathered these shares of its mass.

    Newton's method is kept inside a bracket, and bisects where it would leave it.
    """
    chebyshev = np.polynomial.chebyshev
    density = np.tensordot(_TO_CHEBYSHEV, values, 1)
    gathered = chebyshev.chebint(density, lbnd=-1)
    wanted = shares * gathered.sum(0)
    x, low, high = 2 * shares - 1, np.full(shares.shape, -1.0), np.ones(shares.shape)
    for _ in range(60):
        excess = chebyshev.chebval(x, gathered, tensor=False) - wanted
        low, high = np.where(excess < 0, x, low), np.where(excess < 0, high, x)
        step = excess / chebyshev.chebval(x, density, tensor=False)
        found = (abs(step) < 1e-11) | (high - low < 1e-11)
        if found.all():
            break
        x = np.where(found, x, np.where((low < x - step) & (x - step < high), x - step, (low + high) / 2))
    return (x + 1) / 2


def _inverse_offsets(panels: _Panels, tails: Array, upper: bool, cells: Array) -> Array:
    """The offsets below which, or if `upper` above which, these shares of the mass lie."""
    panels = panels.take(np.argsort(-panels.left if upper else panels.left, 0))
    masses = _normalised(panels.log_mass)
    before = np.concatenate([np.zeros_like(masses[:1]), masses[:-1].cumsum(0)])
    cumulative = before + masses
    index = _search(cumulative / cumulative[-1], tails, cells)
    shares = np.clip((tails - _looked_up(before, index, cells)) / _looked_up(masses, index, cells), 0, 1)
    values = np.moveaxis(np.exp(panels.logs - panels.logs.max(1, keepdims=True)), 1, 0)[:: -1 if upper else 1]
    within = _panel_inverse(np.array([_looked_up(node, index, cells) for node in values]), shares)
    return _looked_up(panels.left, index, cells) + _looked_up(panels.width, index, cells) * (
        1 - within if upper else within
    )


class _Numeric(_Law):
    """A continuous law, by quadrature. Parameters: log kernel, the ends of its support.

    Moments are taken about the peak, so that a narrow law far from 0 keeps its digits.
    """

    @cached_property
    def _integrand(self) -> _Smoothed:
        return _Smoothed(*self.parameters)

    @cached_property
    def _normalising(self) -> tuple[_Panels, Array]:
        return _resolved("a normalising constant", self._integrand)

    def _point(self, t: Array) -> Array:
        return _chart(t, *self.parameters[1:])[0]

    def _about_peak(self, what: str, power: int, finer: float = 0) -> Array:
        """The mean of (y - peak)^power."""

        def log_factor(offsets: Array) -> Array:
            return power * _log_distance(self._integrand.peak, offsets, *self.parameters[1:])

        log_mass = _resolved(what, self._integrand, finer=finer)[1] if finer else self._normalising[1]
        panels = _resolved(what, self._integrand, log_factor=log_factor, finer=finer)[0]
        return (np.where(panels.left < 0, -1, 1) ** power * np.exp(panels.log_mass - log_mass)).sum(0)

    def mean(self) -> Array:
        """Where the support has both signs, the two sides may cancel, and so each needs more digits."""
        _, low, high = self.parameters
        is_signed = np.any(low is None or low < 0) and np.any(high is None or high > 0)
        return self._point(self._integrand.peak) + self._about_peak("a mean", 1, finer=10 if is_signed else 0)

    def variance(self) -> Array:
        return self._about_peak("a variance", 2) - self._about_peak("a mean", 1) ** 2

    def quantile(self, level: _Level) -> Array:
        tail, upper = level.tail, bool(np.any(level.above < level.below))
        panels = _resolved("a quantile", self._integrand, tail=tail, upper=upper)[0]
        return self._point(self._integrand.peak + _inverse_offsets(panels, tail, upper, _cells_of(panels.left)))

    def _on_line(self, rng: np.random.Generator, shape: tuple[int, ...], cells: Array = None) -> Array:
        panels = self._normalising[0]
        cells = _cells_of(panels.left) if cells is None else cells
        return self._integrand.peak.ravel()[cells] + _inverse_offsets(panels, 1 - rng.random(shape), False, cells)

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...], cells: Array = None) -> Array:
        """`cells` may say from which member of the batch each draw comes."""
        _, low, high = self.parameters
        draws = self._point(self._on_line(rng, shape, cells))
        return _inside(draws, -np.inf if low is None else low, np.inf if high is None else high)

    def log_sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        _, low, high = self.parameters
        t = self._on_line(rng, shape)
        return np.logaddexp(np.log(low), t if high is None else np.log(high - low) - np.logaddexp(0, -t))


class _VonMises(_Numeric):
    """exp(c cos y + s sin y) on a circle that is cut at `low`. Summaries are those of the angle on that cut."""

    def __init__(self, c: Array, s: Array, low: Array) -> None:
        self.direction, self.concentration = np.arctan2(s, c), np.hypot(c, s)
        super().__init__(self._kernel, low, low + 2 * np.pi)

    def _kernel(self, y: Array, *_: Array) -> Array:
        return -2 * self.concentration * np.sin((y - self.direction) / 2) ** 2

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...], cells: Array = None) -> Array:
        _, low, high = self.parameters
        return _inside(low + (rng.vonmises(self.direction, self.concentration, shape) - low) % (2 * np.pi), low, high)
