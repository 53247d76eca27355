"""Integrals and sums in one variable. A result is a ball whose radius includes an estimate of the rule's error.

An integral is cut where the integrand jumps or bends. Each piece is carried onto the line, and the trapezoidal rule
is applied after a sinh substitution that is centred on the highest peak. No node lies on an end.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise
from typing import TypeAlias

from flint import arb, fmpq

from workbench.audit.numbers import arithmetic
from workbench.audit.numbers.arithmetic import ZERO, Number, whole
from workbench.audit.numbers.deferred import Curve
from workbench.audit.numbers.effort import Unsure

End: TypeAlias = Number | None  # None is infinite
Chart = Callable[[arb], tuple[arb, arb]]  # from the line to an interval: the image of a point, and the slope there

_MOST_CUTS, _MOST_TERMS = 24, 4096
_FIRST_LOOK = [k + 0.1372 for k in (-6, -3, -1.5, 0, 1.5, 3, 6)]  # off the simple numbers


class Infinite(Exception):
    """An integral or a sum diverges."""


def _chart(low: End, high: End) -> Chart:
    def line(y: arb) -> tuple[arb, arb]:
        return y.sinh_cosh()

    def half_line(y: arb) -> tuple[arb, arb]:
        distance = y.exp()
        return (high - distance if low is None else low + distance), distance

    def interval(y: arb) -> tuple[arb, arb]:
        odds = y.exp()
        distance = width * odds / (1 + odds)
        return low + distance, distance / (1 + odds)

    if low is None or high is None:
        return line if low is high else half_line
    width = arb(high - low)
    return interval


@cache
def _sinh_cosh(t: float, bits: int) -> tuple[arb, arb]:
    """`bits` is the current precision, which the result depends on."""
    return arb(t).sinh_cosh()


def _size(x: arb) -> arb:
    return abs(x.mid()) if x.is_finite() else arb(-1)


class _Piece:
    """An integral over an interval in which the integrand is smooth."""

    def __init__(self, curve: Curve, low: End, high: End, tolerance: float) -> None:
        self.curve, self.chart, self.tolerance = curve, _chart(low, high), tolerance
        self.effort, self.ends = curve.effort, (low, high)
        self.reach = 0.6 * self.effort.bits  # on the line; any farther, a node could not be told from a finite end
        self.centre, self.scale = self._peak()

    def _heights(self, places: Sequence[arb]) -> list[arb]:
        """Of the integrand, carried onto the line."""
        images = [self.chart(y) for y in places]
        values = self.curve([x.mid() for x, _ in images])
        self.effort.spend(16 * len(places))
        return [slope * value for (_, slope), value in zip(images, values, strict=True)]

    def _peak(self) -> tuple[arb, arb]:
        """The place and the width of the highest peak."""
        places = list(map(arb, _FIRST_LOOK))
        seen = list(zip(places, map(_size, self._heights(places)), strict=True))
        for _ in range(self.effort.bits // 2):
            best = max(range(len(seen)), key=lambda k: seen[k][1])
            centre, height = seen[best]
            if not height > 0:
                break
            if best in (0, len(seen) - 1):
                if abs(2 * centre) > self.reach:
                    break
                places = [2 * centre]
            else:
                (left, left_height), _, (right, right_height) = seen[best - 1 : best + 2]
                if 20 * left_height.max(right_height) > height:
                    return centre, ((right - left) / 3).min(arb(1.5)).mid()
                places = [((left + centre) / 2).mid(), ((centre + right) / 2).mid()]
            new = zip(places, map(_size, self._heights(places)), strict=True)
            seen = sorted([*seen[max(best - 1, 0) : best + 2], *new], key=lambda pair: pair[0])
        return arb(_FIRST_LOOK[3]), arb(1)

    def _place(self, t: float) -> arb:
        return self.centre + self.scale * _sinh_cosh(t, self.effort.bits)[0]

    def _terms(self, ts: Sequence[float]) -> list[arb]:
        heights = self._heights([self._place(t) for t in ts])
        slopes = (self.scale * _sinh_cosh(t, self.effort.bits)[1] for t in ts)
        return [height * slope for height, slope in zip(heights, slopes, strict=True)]

    def _side(self, direction: int, middle: arb) -> list[arb]:
        """The terms at steps of 1/2 from the centre, for as long as they matter and can be computed."""
        terms: list[arb] = []
        largest = _size(middle)
        while True:
            ts = [direction * (len(terms) + k) / 2 for k in range(1, 3 if terms else 6)]
            ts = [t for t in ts if abs(self._place(t)) < self.reach]
            for term in self._terms(ts):
                if not term.rad() <= largest.max(_size(term)) * self.tolerance:
                    return self._ended(direction, terms, largest)
                terms.append(term)
                largest = largest.max(_size(term))
            if not ts:
                return self._ended(direction, terms, largest)
            negligible = largest * self.tolerance / 100
            if abs(terms[-1]) < negligible and not self.effort.careful:
                while len(terms) > 1 and abs(terms[-2]) < negligible:
                    terms.pop()
                return terms

    def _ended(self, direction: int, terms: list[arb], largest: arb) -> list[arb]:
        """No further term can be had. Unless the last is small, the integral diverges or converges too slowly."""
        if terms and abs(terms[-1]) <= largest * 1e-4:
            return terms
        far = self._heights([arb(direction * share * self.reach) for share in (0.3, 0.45, 0.65, 0.9)])
        rises = all(farther / near > 1 - 1e-9 for near, farther in pairwise(far))
        if not all(height.rad() < abs(height) for height in far):  # it may grow too fast to be followed so far
            far = self._heights([arb(direction * share * self.reach) for share in (0.1, 0.13, 0.16, 0.2)])
            rises = all(farther / near > 1e100 for near, farther in pairwise(far))
        if rises and not self._turns(direction, far[-1]):
            raise Infinite
        raise Unsure("an integral converges too slowly, if at all")

    def _turns(self, direction: int, height: arb) -> bool:
        """Whether a tail that rises to this height falls again very far out, as it may for an extreme parameter."""
        low, high = self.ends
        end = (high if low is None else low) if direction < 0 else (None if low is None else high)
        if not self.effort.careful or not (end is None or end == 0):  # no ball comes that close to any other end
            return False
        places = [arb(direction * 2**k) for k in (9, 11, 14, 17)]
        return any(2 * abs(beyond) < abs(height) for beyond in self._heights(places))

    def integral(self) -> arb:
        (middle,) = self._terms([0])
        if not middle.is_finite():
            raise Unsure("an integrand could not be evaluated")
        try:
            left = self._side(-1, middle)
        except Unsure:
            self._side(1, middle)  # which may diverge
            raise
        right = self._side(1, middle)
        terms = [*reversed(left), middle, *right]
        step, start, count = 0.5, -len(left) / 2, len(terms) - 1
        estimate, size = arb(sum(terms)) * step, arb(sum(map(abs, terms))) * step
        change = abs(estimate - sum(terms[::2]))
        for level in range(6):
            finer = (estimate + step * sum(self._terms([start + (k + 0.5) * step for k in range(count)]))) / 2
            earlier, change = change, abs(finer.mid() - estimate.mid())
            estimate, step, count = finer, step / 2, 2 * count
            if not estimate.is_finite():
                raise Unsure("an integrand could not be evaluated")
            error = change if 8 * change <= earlier or change < estimate.rad() else 2 * change.max(earlier)
            if error <= size * self.tolerance + estimate.rad() and level >= 2 * self.effort.careful:
                break
        return estimate + arb(0, error + abs(terms[0]) + abs(terms[-1]))


def _root(switch: Curve, a: arb, at_a: arb, b: arb, at_b: arb) -> arb:
    """By the Illinois method, which finds that of a linear function at once."""
    for _ in range(40):
        x = ((a * at_b - b * at_a) / (at_b - at_a)).mid()
        at_x = arb(switch([x])[0])
        if not at_x.is_finite() or at_x.contains(0) or abs(x - b) < abs(x) * 2.0 ** (8 - switch.effort.bits):
            return x
        a, at_a = (b, at_b) if at_x * at_b < 0 else (a, at_a / 2)
        b, at_b = x, at_x.mid()
    return b


def cuts(curve: Curve, low: End, high: End, every_sum: bool = False, nested: bool = False) -> list[arb]:
    """The points between two ends at which a curve jumps or bends, as far as a grid shows."""
    switches = curve.switches(every_sum)
    if not switches:
        return []
    fineness = 24 if curve.effort.careful and not nested else 3
    chart, bits = _chart(low, high), curve.effort.bits
    grid = [chart(_sinh_cosh(k / fineness + 0.0137, bits)[0])[0].mid() for k in range(-4 * fineness, 4 * fineness + 1)]
    found: list[arb] = []
    for switch in switches:
        signed = [(x, arb(value).mid()) for x, value in zip(grid, switch(grid), strict=True) if value < 0 or value > 0]
        for (a, at_a), (b, at_b) in pairwise(signed):
            if at_a * at_b < 0:
                root = _root(switch, a, at_a, b, at_b)
                if not any(abs(root - other) < 1e-30 * (1 + abs(root)) for other in found):
                    found.append(root)
            if len(found) > _MOST_CUTS:
                raise Unsure("an integrand jumps or bends at too many points")
    return sorted(found)


def _is_precise(estimate: arb) -> bool:
    return bool(estimate.rad() <= 1e-3 * abs(estimate))


def integral(curve: Curve, low: End, high: End, nested: bool = False) -> Number:
    """A `nested` one stands within another, or holds one, and is computed less precisely."""
    if low is not None and high is not None and not low < high:
        if low >= high:
            return ZERO
        raise Unsure("the ends of an integral could not be told apart")
    tolerance = curve.effort.tolerance ** (0.55 if nested else 1)

    def between(points: list[arb]) -> Number:
        return sum(_Piece(curve, *ends, tolerance).integral() for ends in pairwise([low, *points, high]))

    if not curve.effort.careful:
        try:
            estimate = between(cuts(curve, low, high))
            if nested or _is_precise(estimate):
                return estimate
        except Unsure:
            if nested:
                raise
    return between(cuts(curve, low, high, every_sum=True, nested=nested))


def series(curve: Curve, low: End, high: End) -> Number:
    """The sum over the integers between two ends."""
    first, last = (None if end is None else whole(arithmetic.floor(end)) for end in (low and -low, high))
    if (first is None) != (low is None) or (last is None) != (high is None):
        raise Unsure("the end of a sum is not known exactly")
    if first is None:
        start = 0 if last is None else last + 1
        return _endless(curve, start - 1, -1) + (_endless(curve, 0, 1) if last is None else ZERO)
    if last is None:
        return _endless(curve, -first, 1)
    if last + first > _MOST_TERMS:
        raise Unsure("a sum has too many terms")
    return sum(curve([fmpq(k) for k in range(-first, last + 1)]), ZERO)


def _endless(curve: Curve, start: int, direction: int) -> Number:
    """Terms are added until they are negligible, or so smooth that an integral gives the rest."""
    effort, terms = curve.effort, list[arb]()
    while len(terms) < _MOST_TERMS:
        more = range(len(terms), 2 * len(terms) or 32)
        terms += map(arb, curve([fmpq(start + direction * k) for k in more]))
        head, size = arb(sum(terms)), sum(map(abs, terms))
        if not head.is_finite():
            raise Unsure("a term of a sum could not be evaluated")
        rest_at_most = len(terms) * sum(map(abs, terms[-8:]))
        if rest_at_most < size * effort.tolerance and not effort.careful:
            return head + arb(0, rest_at_most)
        tolerance = effort.tolerance if len(terms) < 512 else 1e-4
        last = start + direction * (len(terms) - 1)
        if cuts(curve, *_beyond(last, direction)):  # a later term may be unlike all these
            continue
        with suppress(Unsure):
            return head + _rest(curve, last, direction, terms[-3:], size * tolerance)
        if rest_at_most < size * effort.tolerance**2:  # as where the signs alternate
            return head + arb(0, rest_at_most)
    raise Unsure("a sum converges too slowly, if at all")


def _beyond(last: int, direction: int) -> tuple[End, End]:
    edge = last + fmpq(direction, 2)
    return (edge, None) if direction > 0 else (None, edge)


def _rest(curve: Curve, last: int, direction: int, terms: Sequence[arb], allowed: arb) -> Number:
    """The sum beyond the term at `last`, by Euler and Maclaurin's formula. `terms` are the last three."""
    a, b, c = terms
    error = abs(a - 2 * b + c)
    (beyond,) = curve([last + fmpq(3 * direction, 8)])
    interpolates = abs(beyond - c - 3 * (c - b) / 8) <= error + 1e-30 * abs(c)
    if not interpolates or not (error <= allowed or abs(c) >= abs(a)):
        raise Unsure("the terms are not smooth yet")
    rest = integral(curve, *_beyond(last, direction))  # which diverges if the terms grow for ever
    if not error <= allowed:
        raise Unsure("the terms are not smooth yet")
    return rest + (c - b) / 24 + arb(0, error)
