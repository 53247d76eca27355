"""Adaptive quadrature of a log kernel in one variable, for many parameter values at once.

A kernel is called with the nodes on a new first axis, so integrals nest. It also gets their distances to the upper
and the lower end. On each panel the integrand is interpolated at Chebyshev points, and the last two coefficients
measure the error. Panels are halved until that error is small, or is no more than the kernel's own rounding.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from workbench.codegen.support.inputs import Array
from workbench.codegen.support.kernel_survey import _Hinted, _Integrand, _Smoothed
from workbench.codegen.support.line_charts import _chart, _OnLine, _pick, _spread
from workbench.codegen.support.log_space import _log_sum

_NODES = (1 - np.cos(np.pi * np.arange(17) / 16)) / 2  # on a panel from 0 to 1
_HALVED_ENDS = np.array([0.5, *[1.0] * 15, 0.5])
_TO_CHEBYSHEV = np.cos(np.outer(range(17), range(16, -1, -1)) * np.pi / 16) * np.outer(_HALVED_ENDS, _HALVED_ENDS) / 8
_WEIGHTS = 1 / (1 - np.arange(0, 17, 2) ** 2) @ _TO_CHEBYSHEV[::2]  # of Clenshaw and Curtis
_MOST_PANELS = 1024
_MOST_PANELS_OF_TWO = 64  # in each variable of a double integral, whose cost is their product


class _Panels(NamedTuple):
    """Panels along a first axis. `logs` has the log integrand at each one's nodes, along a second axis."""

    left: Array
    width: Array
    logs: Array
    log_mass: Array
    log_error: Array
    log_cliff: Array  # the highest value that stands next to an unknown one

    def take(self, index: Array) -> _Panels:
        return _Panels(*(np.take_along_axis(part, index[:, None] if part is self.logs else index, 0) for part in self))


def _hidden_height(logs: Array) -> Array:
    """How high a concave peak between two nodes of each panel could be, by the secants on either side."""
    gaps = np.diff(_NODES).reshape(-1, *[1] * (logs.ndim - 2))
    slopes = np.diff(logs, axis=1) / gaps
    from_left, from_right = logs[:, 1:-1] + slopes[:, :-1] * gaps[1:], logs[:, 1:-1] - slopes[:, 1:] * gaps[:-1]
    inside = np.minimum(from_left[:, :-1], from_right[:, 1:])
    heights = np.concatenate([from_right[:, :1], inside, from_left[:, -1:]], 1)
    return np.where(np.isfinite(heights), heights, -np.inf).max(1)


def _measured(function: Callable[[Array], Array], left: Array, width: Array, noise: Array, wary: bool) -> _Panels:
    """Panels of a log function. If `wary`, room for a peak between the nodes counts as error."""
    offsets = left[:, None] + width[:, None] * _spread(_NODES, left.shape[1:])
    logs = function(offsets.reshape(len(left) * len(_NODES), *left.shape[1:])).reshape(offsets.shape)
    cliff, unknown = np.full(left.shape, -np.inf), np.isnan(logs)
    if unknown.any():
        logs = np.fmax(logs, -np.inf)
        cliff = np.where(unknown[:, 1:] != unknown[:, :-1], np.maximum(logs[:, 1:], logs[:, :-1]), -np.inf).max(1)
    top = logs.max(1)
    values = np.exp(logs - np.where(top > -np.inf, top, 0)[:, None])
    mean, *last = np.tensordot([_WEIGHTS, *_TO_CHEBYSHEV[-2:]], values, (1, 1))
    log_error = top + np.log(np.maximum(abs(last[0]) + abs(last[1]) - 2 * noise, 0))
    if wary:
        hidden = _hidden_height(logs)
        log_error = np.where(hidden > top + 2 + 20 * noise + 1e-9 * abs(top), hidden, log_error)
    return _Panels(left, width, logs, top + np.log(mean * width), log_error + np.log(width), cliff)


def _first_edges(integrand: _Integrand, rungs: Array, depth: Array) -> tuple[Array, Array, bool]:
    """The edges of the first panels; where the integral diverges; and whether there may be several peaks.

    On each side the panels widen from the peak to the first rung beyond which the mass lies `depth` below the most.
    """
    steps = integrand.ladder[1]
    masses = rungs + np.log(steps)
    rises = rungs[:, 1:] > rungs[:, :-1] + 0.01 + 10 * integrand.noise + 1e-9 * abs(rungs[:, 1:])
    counts = masses >= masses.max((0, 1)) - depth
    diverges = (masses[:, -1] > masses.max((0, 1)) - 25).any(0)
    counts[:, 1:] |= rises & (masses[:, 1:] > masses[:, :-1] + 1e-9 * abs(masses[:, 1:]))
    shares = _spread(np.linspace(0, 1, 6 if integrand.inner else 9)[1:], integrand.shape)
    edges = [np.zeros((1, *integrand.shape)), integrand.landmarks]
    for way, side in zip((-1, 1), counts, strict=True):
        beyond = np.where(side.any(0), len(steps) - side[::-1].argmax(0), 0)
        reach = _pick(steps, np.minimum(beyond, len(steps) - 1))
        edges.append(way * integrand.scale * np.sinh(shares * np.arcsinh(reach / integrand.scale)))
    return np.sort(np.concatenate(edges), 0), diverges, bool(len(integrand.landmarks) or rises.any())


def _tolerances(panels: _Panels, total: Array, tail: Array, upper: bool) -> Array:
    """The log of the error that each panel may have. Those in the `tail` are measured against that tail's mass."""
    if np.all(tail == 1):
        return total - 18
    order = np.argsort(-panels.left if upper else panels.left, 0)
    shares = np.exp(np.take_along_axis(panels.log_mass, order, 0) - total)
    before = np.concatenate([np.zeros_like(shares[:1]), shares[:-1].cumsum(0)])
    return total - 21 + np.log(tail) * (np.take_along_axis(before, np.argsort(order, 0), 0) <= 2 * tail)


def _integrated(
    integrand: _Integrand,
    log_factor: Callable[[Array], Array] | None = None,
    tail: Array = 1,
    upper: bool = False,
    finer: float = 0,
) -> tuple[_Panels, Array]:
    """Panels that resolve the integrand, times a factor in the offset if one is given; and their log mass.

    That is NaN where the integral diverges or was not resolved. The lower or `upper` `tail` is resolved on its own.
    The log of the tolerance is lowered by `finer`, as far as rounding lets it.
    """

    def function(offsets: Array) -> Array:
        return integrand(offsets) + log_factor(offsets) if log_factor else integrand(offsets)

    def measured(left: Array, width: Array) -> _Panels:
        noise = np.maximum(integrand.noise_at(left), integrand.noise_at(left + width))
        return _measured(function, left, width, noise, wary)

    rungs = integrand.rungs
    if log_factor:
        rungs = np.fmax(rungs + np.stack([log_factor(side) for side in integrand.ladder]), -np.inf)
    edges, failed, wary = _first_edges(integrand, rungs, 30 + finer - np.log(tail))
    panels, rounds = measured(edges[:-1], np.diff(edges, axis=0)), 16 if integrand.inner else 64
    while True:
        total = _log_sum(panels.log_mass)
        at_cliff = panels.log_cliff >= panels.logs.max((0, 1)) - 25 + np.log(tail)
        failed = failed | ~np.isfinite(total) | (at_cliff & (panels.width < np.minimum(integrand.scale, 1))).any(0)
        errors = np.maximum(panels.log_error, panels.log_mass - 24 - finer)  # a tail must not be a sliver of its panel
        excess = np.where(at_cliff, np.inf, errors + finer - _tolerances(panels, total, tail, upper))
        excess = np.where(failed, -np.inf, excess)
        count = int((excess > 0).sum(0).max(initial=0))
        if not (count and rounds) or len(excess) > (_MOST_PANELS_OF_TWO if integrand.is_double else _MOST_PANELS):
            return panels, np.where(failed | (_log_sum(excess) > 4 + finer), np.nan, total)
        order = np.argsort(-excess, 0)
        worst, kept, rounds = panels.take(order[:count]), panels.take(order[count:]), rounds - 1
        half = worst.width / 2
        halves = measured(np.concatenate([worst.left, worst.left + half]), np.concatenate([half, half]))
        panels = _Panels(*map(np.concatenate, zip(kept, halves, strict=True)))


def _converged(what: str, total: Array) -> Array:
    if np.isnan(total).any():
        raise ValueError(f"{what} could not be computed: its integral diverges, or is too irregular")
    return total


def _resolved(what: str, integrand: _Smoothed, **options: Array) -> tuple[_Panels, Array]:
    """`_integrated`, for a ratio of integrals. It raises unless the result is right to the quadrature's accuracy."""
    panels, total = _integrated(integrand, **options)
    shares = np.exp(panels.log_mass - _converged(what, total))
    if ((shares * integrand.noise_at(panels.left + panels.width / 2)).sum(0) > 1e-6 * np.maximum(abs(total), 1)).any():
        raise ValueError(f"{what} could not be computed: rounding hides the shape of the density at these parameters")
    return panels, total


def _log_integral(kernel: Callable[..., Array], low: Array, high: Array, inner: bool = False) -> Array:
    """The log of the integral of exp(kernel).

    Where an `inner` integral fails it is NaN, and the outer one raises if that is where it has mass.
    """
    integrand = _Integrand(kernel, low, high, inner)
    total = _integrated(integrand)[1] + integrand.top
    if inner:
        return total
    if (integrand.noise > 1e-6 * np.maximum(abs(total), 1)).any():
        raise ValueError("a normalising constant could not be computed: the terms of its integrand cancel")
    return _converged("a normalising constant", total)


def _log_mean(kernel: Callable[..., Array], log_factor: Callable[..., Array], low: Array, high: Array) -> Array:
    """The log of the mean of a factor, under the density in proportion to exp(kernel). Both take the same arguments."""
    shape = np.shape(kernel(*_chart(np.zeros(1), low, high)[:3]))
    factor = _OnLine(lambda t: log_factor(*_chart(t, low, high)[:3]), shape)
    widened = _Hinted(lambda *point: kernel(*point) + np.zeros(factor.shape), getattr(kernel, "hints", ()))
    integrand = _Smoothed(widened, low, high)
    weighted = _resolved("a predictive density", integrand, log_factor=lambda offsets: factor(integrand.peak + offsets))
    return weighted[1] - _resolved("a normalising constant", integrand)[1]
