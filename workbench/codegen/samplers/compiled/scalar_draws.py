"""Draws of one number from a standard law. None is an end of its range, so that its log is finite."""

import numpy as np
from numpy.random import Generator

from workbench.codegen.samplers.compiled.compiling import _compiled
from workbench.codegen.samplers.compiled.scalar_functions import _log_normal_tail

_TINY, _BELOW_ONE = 1e-300, 1 - 2.0**-53


@_compiled
def _gamma(rng: Generator, shape: float, rate: float) -> float:
    if not (0 < shape < np.inf and 0 < rate < np.inf):
        raise ValueError("a gamma conditional is improper, or beyond the range of floats")
    return max(rng.standard_gamma(shape) / rate, _TINY)


@_compiled
def _log_of_gamma(rng: Generator, shape: float) -> float:
    """The log of a gamma variable, which for a small shape is itself too small for a float."""
    if shape >= 1:
        return np.log(_gamma(rng, shape, 1.0))
    return np.log(_gamma(rng, shape + 1 if shape > 0 else shape, 1.0)) + np.log1p(-rng.random()) / shape


@_compiled
def _beta(rng: Generator, a: float, b: float) -> float:
    return min(max(1 / (1 + np.exp(_log_of_gamma(rng, b) - _log_of_gamma(rng, a))), _TINY), _BELOW_ONE)


@_compiled
def _dirichlet(rng: Generator, row: np.ndarray) -> None:
    """Replace the concentrations in a row with a draw."""
    top, total = -np.inf, 0.0
    for k in range(len(row)):
        row[k] = _log_of_gamma(rng, row[k])
        top = max(top, row[k])
    for k in range(len(row)):
        row[k] = np.exp(row[k] - top)
        total += row[k]
    for k in range(len(row)):
        row[k] = max(row[k] / total, _TINY)


@_compiled
def _normal_tail(rng: Generator, low: float) -> float:
    """How far a standard normal exceeds `low`, given that it does (Robert, 1995)."""
    rate = (low + np.hypot(low, 2.0)) / 2
    while np.isfinite(low):
        if low < 0.3:
            excess = rng.standard_normal() - low
            if excess > 0:
                return excess
        else:
            excess = -np.log1p(-rng.random()) / rate
            if rng.random() < np.exp(-((excess - 1 / rate) ** 2) / 2):
                return excess
    return np.nan


@_compiled
def _cut_normal(rng: Generator, mean: float, sd: float, cut: float, log_below: float, log_above: float) -> float:
    """A normal whose density is weighted by one factor below the cut, and by another above it."""
    gap = (cut - mean) / sd
    log_odds = log_above - log_below
    if np.isnan(log_odds):
        raise ValueError("a normal conditional has density 0 on both sides of its cut")
    if np.isfinite(log_odds):
        log_odds += _log_normal_tail(gap) - _log_normal_tail(-gap)
    side = 1.0 if rng.random() * (1 + np.exp(-log_odds)) < 1 else -1.0
    return cut + side * sd * _normal_tail(rng, side * gap)


@_compiled
def _generalized_inverse_gaussian(rng: Generator, p: float, a: float, b: float) -> float:
    """From the kernel x**(p - 1) * exp(-a*x - b/x).

    The density of log x is log-concave, so it lies under a flat top with a tangent on either side.
    """
    root = np.sqrt(p * p + 4 * a * b)
    mode = (p + root) / (2 * a) if p >= 0 else 2 * b / (root - p)
    if not (0 < mode < np.inf and a >= 0 and b >= 0):
        raise ValueError("a generalized inverse Gaussian conditional is improper, or beyond the range of floats")
    a, b = a * mode, b / mode
    right = left = min(1 / np.sqrt(a + b), 1.0)
    while _gig_log_height(right, p, a, b) > -0.5:
        right *= 1.5
    while _gig_log_height(-left, p, a, b) > -0.5:
        left *= 1.5
    fall, rise = a * np.exp(right) - b * np.exp(-right) - p, p - a * np.exp(-left) + b * np.exp(left)
    at_right, at_left = _gig_log_height(right, p, a, b), _gig_log_height(-left, p, a, b)
    right_mass, left_mass = np.exp(at_right) / fall, np.exp(at_left) / rise
    while True:
        u, cover = rng.random() * (left + right + right_mass + left_mass) - left, 0.0
        if u > right:
            drop = -np.log1p(-rng.random())
            is_right = u < right + right_mass
            u, cover = (right + drop / fall, at_right - drop) if is_right else (-left - drop / rise, at_left - drop)
        if np.log1p(-rng.random()) <= _gig_log_height(u, p, a, b) - cover:
            return max(mode * np.exp(u), _TINY)


@_compiled
def _gig_log_height(u: float, p: float, a: float, b: float) -> float:
    return p * u - a * np.expm1(u) - b * np.expm1(-u)


@_compiled
def _von_mises(rng: Generator, c: float, s: float, low: float) -> float:
    """From the kernel exp(c*cos(x) + s*sin(x)), on the turn that starts at `low`. It lies under a normal's kernel."""
    strength = np.hypot(c, s)
    while np.isfinite(strength):
        if strength < 1:
            angle, cover = np.pi * (2 * rng.random() - 1), 0.0
        else:
            normal = rng.standard_normal()
            angle, cover = normal * np.pi / (2 * np.sqrt(strength)), -normal * normal / 2
        if abs(angle) <= np.pi and np.log1p(-rng.random()) <= -2 * strength * np.sin(angle / 2) ** 2 - cover:
            return low + (np.arctan2(s, c) + angle - low) % (2 * np.pi)
    return np.nan
