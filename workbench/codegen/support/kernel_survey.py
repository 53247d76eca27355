"""The survey of a log kernel that comes before its quadrature: its peaks, their width, and its rounding noise."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from workbench.codegen.support.inputs import Array
from workbench.codegen.support.line_charts import _FARTHEST, _chart, _OnLine, _pick, _spread

_MOST_PEAKS = 64
_MOST_PEAKS_OF_A_HINT = 8


class _Hinted:
    """A kernel, and functions that peak where it may have a feature that is hidden from a scan."""

    def __init__(self, kernel: Callable[..., Array], hints: tuple[Callable[..., Array], ...]) -> None:
        self.kernel, self.hints = kernel, hints

    def __call__(self, *point: Array) -> Array:
        return self.kernel(*point)


class _Nested(_Hinted):
    """A kernel that has an integral inside, and so is too dear for a fine scan."""


class _Integrand:
    """A log kernel on the line, as a function of the offset from its highest peak, less its value `top` there.

    `scale` is the width of that peak, and `noise` the rounding error near it. `ladder` has offsets that grow
    geometrically on either side, and `rungs` the values there. `landmarks` are offsets about the other peaks.
    """

    def __init__(self, kernel: Callable[..., Array], low: Array, high: Array, inner: bool = False) -> None:
        def on_line(t: Array) -> Array:
            *point, slope = _chart(t, low, high)
            return kernel(*point) + slope

        self.line, self.inner = _OnLine(on_line), inner
        self.shape = self.line.shape
        self.is_double = inner or isinstance(kernel, _Nested)
        self.scan = grid, values = self._scanned(fine=not self.is_double)
        self.peak, self.top = self._zoomed(grid, values)
        hinted = [points for hint in getattr(kernel, "hints", ()) for points in self._about_hint(hint, low, high)]
        for points in hinted:
            peak, top = self._zoomed(points, np.fmax(self.line(points), -np.inf))
            self.peak, self.top = np.where(top > self.top, peak, self.peak), np.maximum(top, self.top)
        self.ladder, self.rungs, self.scale = self._climbed_down(self.peak, self.top)
        if hinted and (self.rungs > self._blur(self.top)).any():  # a hint led only to the foot of a peak
            points = self.peak + np.concatenate([self.ladder[0, ::-1], 0 * self.ladder[0, :1], self.ladder[1]])
            heights = np.concatenate([self.rungs[0, ::-1], 0 * points[:1], self.rungs[1]])
            self.peak, self.top = self._zoomed(points, heights + self.top)
            self.ladder, self.rungs, self.scale = self._climbed_down(self.peak, self.top)
        self.noise = self._measured_noise()
        marks = [points - self.peak for points in hinted]
        self.landmarks = np.concatenate([self._other_peaks(grid, values), *marks, *(2 * each[:1] for each in marks)])

    def _climbed_down(self, peak: Array, top: Array) -> tuple[Array, Array, Array]:
        """The ladder about a peak, its rungs, and the peak's width."""
        steps = _spread(2.0 ** np.arange(-46, 39, 2 if self.inner else 1), self.shape) * (1 + abs(peak))
        ladder = np.stack([-steps, steps])
        rungs = np.stack([self.line.outwards(peak + side) for side in ladder]) - top
        return ladder, rungs, _pick(steps, (rungs < -self._blur(top)).any(0).argmax(0))

    def _about_hint(self, hint: Callable[..., Array], low: Array, high: Array) -> Iterator[Array]:
        """Points at and around each peak of a hint. Those of a peak that is not narrow are all at the kernel's own."""
        own = _Integrand(lambda *point: hint(*point) + np.zeros(self.shape), low, high, self.inner)
        peaks = [(own.peak, own.scale)]
        for bracket in own._brackets(*own.scan, _MOST_PEAKS_OF_A_HINT).swapaxes(0, 1):
            peak, top = own._zoomed(bracket, np.fmax(own.line(bracket), -np.inf))
            peaks.append((peak, own._climbed_down(peak, top)[2]))
        for peak, scale in peaks:
            is_narrow = (scale < 1) & (abs(peak) < _FARTHEST - 100)
            yield np.where(is_narrow, peak + scale * _spread(np.sinh(np.arange(-5.0, 6.0)), self.shape), self.peak)

    def __call__(self, offsets: Array) -> Array:
        return self.line(self.peak + offsets) - self.top

    def noise_at(self, offsets: Array) -> Array:
        return self.noise

    @staticmethod
    def _blur(top: Array) -> Array:
        """The fall that marks the width of a peak. It must stand out from rounding."""
        return 0.5 + 1e-13 * abs(top)

    def _scanned(self, fine: bool) -> tuple[Array, Array]:
        count = min(max((1 << 16) // max(math.prod(self.shape), 1), 48), 2048) if fine else 32
        half = _spread(np.sinh(np.linspace(0, math.asinh(_FARTHEST - 1), count)), self.shape)
        below, above = self.line.outwards(-half), self.line.outwards(half)
        return np.concatenate([-half[:0:-1], half]), np.concatenate([below[:0:-1], above])

    def _zoomed(self, grid: Array, values: Array) -> tuple[Array, Array]:
        """The highest point and its value, on finer and finer grids until its neighbours are nearly as high."""
        for _ in range(18):
            best = values.argmax(0)
            before, after = np.maximum(best - 1, 0), np.minimum(best + 1, len(grid) - 1)
            peak, top, left, right = _pick(grid, best), _pick(values, best), _pick(grid, before), _pick(grid, after)
            falls = top - np.stack([_pick(values, before), _pick(values, after)])
            if not (np.where(falls < np.inf, falls, 0) > self._blur(top)).any():
                break
            shares = _spread(np.linspace(0, 1, 9), self.shape)
            grid = np.concatenate([peak + (left - peak) * shares[:0:-1], peak + (right - peak) * shares])
            values = np.fmax(self.line(grid), -np.inf)
        return peak, top

    def _measured_noise(self) -> Array:
        """At nodes this close, the fourth differences of a smooth function are its rounding alone."""
        offsets = np.minimum(self.scale, 1) * _spread(0.1 + np.arange(13) / 1999, self.shape)
        differences = np.nan_to_num(abs(np.diff(self(offsets), 4, axis=0)), posinf=0)
        return np.sort(differences, 0)[4] / 2 + 4e-16 * abs(self.top)

    def _brackets(self, grid: Array, values: Array, most: int) -> Array:
        """The three points of the scan about each other peak, on a first axis. The highest peak fills any gaps."""
        middle, before, after = values[1:-1], values[:-2], values[2:]
        stands_out = middle - np.minimum(before, after) > 0.01 + 10 * self.noise + 1e-9 * abs(middle)
        elsewhere = (self.peak < grid[:-2]) | (self.peak > grid[2:])
        is_peak = (middle > before) & (middle >= after) & stands_out & elsewhere
        count = min(int(is_peak.sum(0).max(initial=0)), most)
        if not count:
            return np.empty((3, 0, *self.shape))
        highest = np.argsort(np.where(is_peak, -middle, np.inf), 0)[:count]
        found = np.take_along_axis(is_peak, highest, 0)
        return np.where(found, [np.take_along_axis(grid, highest + shift, 0) for shift in range(3)], self.peak)

    def _other_peaks(self, grid: Array, values: Array) -> Array:
        around = self._brackets(grid, values, _MOST_PEAKS) - self.peak
        return np.concatenate([*around, 2 * around[0], 2 * around[2]])


class _Smoothed(_Integrand):
    """An integrand for ratios of integrals, such as moments, in which the kernel's rounding would show in full.

    A kernel whose terms are large is noisy, but it is also smooth far beyond its narrow peak. A polynomial that is
    fitted over thousands of widths then gives the shape of the peak to many more digits than any one value has.
    """

    def __init__(self, kernel: Callable[..., Array], low: Array, high: Array) -> None:
        self.window: Array = np.zeros(1)  # the polynomial stands for the kernel at offsets below this
        super().__init__(kernel, low, high)
        nodes = np.polynomial.chebyshev.chebpts1(64)
        basis = np.polynomial.chebyshev.chebvander(nodes, 10)
        self.coefficients, fitting = np.zeros((11, *self.shape)), np.linalg.pinv(basis)
        marks = np.concatenate([np.zeros((1, *self.shape)), self.landmarks])
        trial, window = self.scale * np.maximum(64, 16 * np.sqrt(self.noise / 1e-10)), np.zeros(self.shape)
        while (wanted := (self.noise > 1e-9) & (window == 0) & (trial >= 16 * self.scale) & (trial < np.inf)).any():
            values = self(trial * _spread(nodes, self.shape))
            fitted = np.tensordot(fitting, values, 1)
            fits = wanted & (abs(np.tensordot(basis, fitted, 1) - values).max(0) < 8 * self.noise)
            between = np.where(abs(marks) < trial, marks, 0)  # the nodes may all have missed a narrow feature
            smooth = np.polynomial.chebyshev.chebval(between / trial, fitted, tensor=False)
            fits &= abs(smooth - self(between)).max(0) < 1e-3 + 16 * self.noise
            self.coefficients = np.where(fits, fitted, self.coefficients)
            window, trial = np.where(fits, trial, window), trial / 2
        if window.any():
            powers = [np.polynomial.chebyshev.cheb2poly(row) for row in np.eye(11)]
            to_powers = np.array([np.pad(power, (0, 11 - len(power))) for power in powers]).T
            self.coefficients, self.window = np.tensordot(to_powers, self.coefficients, 1), window

    def __call__(self, offsets: Array) -> Array:
        values = super().__call__(offsets)
        if not self.window.any():
            return values
        smooth = np.polynomial.polynomial.polyval(offsets / self.window, self.coefficients, tensor=False)
        return np.where(abs(offsets) < self.window, smooth, values)

    def noise_at(self, offsets: Array) -> Array:
        return self.noise * np.where(abs(offsets) < self.window, (16 * self.scale / self.window) ** 2, 1)
