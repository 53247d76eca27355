"""The maximum of a log evidence over variables in intervals, found on coordinates that are free of their ends."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import scipy

Point = dict[str, np.ndarray]
Ends = Mapping[str, tuple[Any, Any] | None]  # None stands for the positive definite matrices
Bounds = Mapping[str, tuple[Any, Any]]
_GAIN = 1e-7  # of log evidence in one step, below which the search has ended
_FLAT = 1e-4  # a curvature that leaves a coordinate uncertain by a factor of e**100
_FARTHEST = 80.0  # that a logarithm may move from its start
_MOST_CURVATURES = 200  # coordinates, for which a Hessian is still taken


class Chart:
    """Logs for variables with one end, log odds for those with two, and a Cholesky factor for a matrix.

    `ends` gives the ends at a point. Those of a variable may depend on the variables before it.
    """

    def __init__(self, start: Point, ends: Callable[[Point], Ends]) -> None:
        self.start, self.ends, first = start, ends, ends(start)
        parts = {name: _encoded(name, value, first[name]) for name, value in start.items()}
        self.origin = np.concatenate(list(parts.values()))
        self.names = [name for name, part in parts.items() for _ in part]
        self.slices = {name: slice(at := self.names.index(name), at + len(part)) for name, part in parts.items()}
        self.is_linear = np.concatenate([_is_linear(value, first[name]) for name, value in start.items()])
        self.fixed: Ends | None = None
        moved = ends(self.point(self.origin + 1))
        if all(end is not None and np.array_equal(_paired(end), _paired(moved[name])) for name, end in first.items()):
            self.fixed = first  # so each coordinate moves one entry, and no end

    def point(self, coordinates: np.ndarray) -> Point:
        found = dict(self.start)
        for name, own in self.slices.items():
            found[name] = _decoded(coordinates[own], found[name].shape, (self.fixed or self.ends(found))[name])
        return found

    def pulled_back(self, point: Point, gradient: Mapping[str, Any]) -> np.ndarray:
        """A gradient in the variables as one in the coordinates, if the ends are fixed."""
        parts = []
        for name, value in point.items():
            low, high = _paired((self.fixed or {})[name], value.shape)
            above, below = np.where(low > -np.inf, value - low, 1), np.where(high < np.inf, high - value, 1)
            parts.append(np.ravel(gradient[name] * above * below / np.where(np.isfinite(high - low), high - low, 1)))
        return np.concatenate(parts)

    def box(self, bounds: Bounds) -> np.ndarray:
        """The least and the greatest value of each coordinate."""
        box = np.full((2, len(self.names)), [[-np.inf], [np.inf]])
        for name, pair in bounds.items():
            if name not in self.start or not self.fixed:
                raise ValueError(f"{name} takes bounds only if it is fitted, and no fitted variable bounds another")
            low, high = _paired(self.fixed[name], self.start[name].shape)
            limits = np.clip(_paired(pair, low.shape), low, high)
            if not (limits[0] < limits[1]).all():
                raise ValueError(f"the bounds of {name} are {pair!r}, which leave nothing of its domain")
            box[:, self.slices[name]] = [_free(limit, low, high) for limit in limits]
        return box


def _paired(ends: Any, shape: tuple[int, ...] = ()) -> np.ndarray:
    """The lower and the upper ends in one array, each of at least this shape. None is no end."""
    low, high = (side * np.inf if end is None else end for side, end in zip((-1, 1), ends, strict=True))
    return np.array(np.broadcast_arrays(low, high, np.empty(shape))[:2], float)


@np.errstate(all="ignore")
def _free(value: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    logs = np.where(low > -np.inf, np.log(value - low), 0) - np.where(high < np.inf, np.log(high - value), 0)
    logs = np.where(np.isinf(value), value, logs)
    return np.ravel(np.where(np.isinf(low) & np.isinf(high), value, logs))


def _encoded(name: str, value: np.ndarray, ends: Any) -> np.ndarray:
    if ends is not None:
        found = _free(value, *_paired(ends, value.shape))
    elif scipy.linalg.lapack.dpotrf(value)[1]:
        found = np.full(1, np.nan)
    else:
        factor = np.linalg.cholesky(value)
        found = np.r_[np.log(factor.diagonal()), (factor / factor.diagonal())[np.tril_indices(len(value), -1)]]
    if not np.isfinite(found).all():
        raise ValueError(f"the search for {name} must start inside its domain, not on its edge")
    return found


@np.errstate(all="ignore")
def _decoded(coordinates: np.ndarray, shape: tuple[int, ...], ends: Any) -> np.ndarray:
    if ends is None:
        factor = np.eye(shape[0])
        factor[np.tril_indices(shape[0], -1)] = coordinates[shape[0] :]
        factor *= np.exp(coordinates[: shape[0]])
        return factor @ factor.T
    free, (low, high) = coordinates.reshape(shape), _paired(ends, shape)
    cases = [np.isfinite(high - low), low > -np.inf, high < np.inf]
    return np.select(cases, [low + (high - low) / (1 + np.exp(-free)), low + np.exp(free), high - np.exp(-free)], free)


def _is_linear(value: np.ndarray, ends: Any) -> np.ndarray:
    """Which coordinates have the units of their variable, and so no natural scale."""
    if ends is None:
        return np.arange(len(value) * (len(value) + 1) // 2) >= len(value)
    return np.ravel(np.isinf(_paired(ends, value.shape)).all(0))


def differences(function: Callable[[np.ndarray], Any], at: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Central differences in each coordinate."""
    return np.array([(function(at + move) - function(at - move)) / (2 * move.sum()) for move in np.diag(steps)])


class Search:
    """`value` is the log evidence at some coordinates. `with_slopes` gives its gradient too, given their scales."""

    def __init__(
        self,
        chart: Chart,
        bounds: Bounds,
        value: Callable[[np.ndarray], float],
        with_slopes: Callable[[np.ndarray, np.ndarray], tuple[float, np.ndarray]] | None = None,
    ) -> None:
        self.chart, self.box, self.value = chart, chart.box(bounds), value
        self.with_slopes = with_slopes or (lambda at, scales: (value(at), differences(value, at, 1e-4 * scales)))
        self.at, self.scales = np.clip(chart.origin, *self.box), np.ones(len(chart.origin))
        self.failure = ""  # why the evidence could not be had, at the last point where it could not

    def maximum(self, must_be_sharp: bool) -> Point:
        """A local maximum. If it `must_be_sharp`, it is polished by Newton's method, and refused on a ridge."""
        height = -np.inf
        for _ in range(12):
            self._rescale()
            before, (height, slopes) = height, self._climb()
            is_level = abs(slopes * self.scales)[self._is_free(slopes)].max(initial=0) < 0.02
            if (is_level and not self.chart.is_linear.any()) or height - before < 10 * _GAIN:
                break
        else:
            raise self._refusal(slopes * self.scales)
        if must_be_sharp and len(self.at) <= _MOST_CURVATURES:
            self._polish(height, slopes)
        elif self.failure and not is_level:
            raise self._refusal(slopes * self.scales)
        return self.chart.point(self.at)

    def _is_free(self, slopes: np.ndarray) -> np.ndarray:
        """The coordinates that do not press against a bound."""
        return ~((self.at <= self.box[0] + 1e-9) & (slopes <= 0) | (self.at >= self.box[1] - 1e-9) & (slopes >= 0))

    def _tried(self, at: np.ndarray) -> float:
        try:
            return self.value(at)
        except ValueError:
            return -np.inf

    def _rescale(self) -> None:
        """Give each linear coordinate the scale at which it changes the log evidence by about 1."""
        height = self.value(self.at) if self.chart.is_linear.any() else 0.0
        for position in np.flatnonzero(self.chart.is_linear):
            unit, was_small = np.arange(len(self.at)) == position, None
            for _ in range(60):
                step = unit * self.scales
                is_small = max(abs(self._tried(self.at + side) - height) for side in (step, -step)) < 1
                if was_small not in (None, is_small):
                    break
                self.scales[position] *= 4 if (was_small := is_small) else 1 / 4

    def _climb(self) -> tuple[float, np.ndarray]:
        """L-BFGS-B, on an objective that is scaled so that its first step is at most 1 long."""
        origin, scales, self.failure = self.at, self.scales, ""
        first, slopes = self.with_slopes(origin, scales)
        if not np.isfinite(first):
            raise ValueError("the observations are impossible at the values from which the search starts")
        unit, heights = max(float(np.linalg.norm(slopes * scales)), 1.0), [first]
        best = (first, slopes, origin)

        def objective(moves: np.ndarray) -> tuple[float, np.ndarray]:
            nonlocal best
            at = np.clip(origin + moves * scales, *self.box)
            try:
                if (abs(at - self.chart.origin)[~self.chart.is_linear] > _FARTHEST).any():
                    raise ValueError("the search has left the range of sensible numbers")
                height, slopes = self.with_slopes(at, scales) if moves.any() else best[:2]
                if not np.isfinite(height + slopes.sum()):
                    raise ValueError("the observations are impossible there")
            except ValueError as error:
                self.failure = str(error)
                return (first - heights[-1] + abs(heights[-1] - first) + 1) / unit, np.zeros(len(moves))
            best = (height, slopes, at) if height > best[0] else best
            return (first - height) / unit, -slopes * scales / unit

        def watch(intermediate_result: Any) -> None:
            heights.append(first - intermediate_result.fun * unit)
            is_level = abs(best[1] * scales).max() < 1e-3
            if heights[-1] - heights[-2] < _GAIN or (is_level and heights[-1] - heights[-2] < 100 * _GAIN):
                raise StopIteration

        limits, options = ((self.box - origin) / scales).T, {"ftol": 0, "gtol": 1e-7 / unit, "maxiter": 500}
        scipy.optimize.minimize(
            objective, 0 * origin, (), "L-BFGS-B", True, bounds=limits, callback=watch, options=options
        )
        self.at = best[2]
        return best[:2]

    def _polish(self, height: float, slopes: np.ndarray) -> None:
        free = np.flatnonzero(self._is_free(slopes))
        if not len(free):
            return
        axes = np.eye(len(self.at))[free] * self.scales

        def gradient(moves: np.ndarray) -> np.ndarray:
            return axes @ self.with_slopes(self.at + moves @ axes, self.scales)[1]

        for _ in range(12):
            try:
                hessian = differences(gradient, np.zeros(len(free)), np.full(len(free), 1e-3))
            except ValueError as error:
                self.failure = str(error)
                raise self._refusal(slopes * self.scales) from None
            curvatures, directions = np.linalg.eigh(-(hessian + hessian.T) / 2)
            flattest = directions[:, 0] @ axes
            sides = [self._tried(self.at + side * flattest) for side in (2, -2)]
            if curvatures[0] < _FLAT or max(sides) > height - _FLAT:
                raise self._refusal(
                    flattest / self.scales * (1 if flattest @ (self.at - self.chart.origin) > 0 else -1)
                )
            step = directions @ (directions.T @ gradient(np.zeros(len(free))) / curvatures)
            self.at = np.clip(self.at + step / max(abs(step).max(), 1) @ axes, *self.box)
            height = self.value(self.at)
            if abs(step).max() < 1e-6 or step @ -hessian @ step < 1e-14 * max(abs(height), 1):
                return
        raise self._refusal(step @ axes / self.scales)

    def _refusal(self, direction: np.ndarray) -> ValueError:
        leading = np.flatnonzero(abs(direction) >= 0.3 * abs(direction).max())
        moves = dict.fromkeys(f"{self.chart.names[k]} {'grows' if direction[k] > 0 else 'falls'}" for k in leading)
        cause = f" (then {self.failure})" if self.failure else ""
        return ValueError(
            f"the evidence has no maximum: it stays level or keeps rising as {' and '.join(moves)}{cause}. "
            "Fit fewer variables, or give bounds={name: (low, high)}"
        )
