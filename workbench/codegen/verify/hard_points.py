"""Seeded values of a model's variables, in ordinary places and in hard ones: tails, huge and tiny scales, and ends."""

import math
import random
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from flint import arb, fmpq

from workbench.audit.numbers.effort import Effort, Unsure
from workbench.audit.spaces.coordinate_ranges import ends, is_determined, keys, outside
from workbench.audit.spaces.expansion import Assignment, Key, Values
from workbench.syntax.spec import Spec

_SLOW_FUNCTIONS = {"hyp1f1", "hyp2f1", "lowergamma", "zeta", "besseli", "besselk"}  # in balls, at huge arguments
_LARGEST_FOR_SLOW = 5.0


@dataclass(frozen=True)
class Region:
    """Where values are drawn. Each range is of powers of ten."""

    scales: tuple[float, float] = (0, 0)  # of a distance from 0 or from an end
    weights: tuple[float, float] = (0, 0)  # of how often a row was seen
    shared: bool = False  # whether the variables have one scale, as when the data bear out a sharp prior
    typical: bool = False  # whether the parameter and the data are drawn from the model, where large terms cancel
    uneven: bool = False  # whether the weights are fractional, with one far above the others


def exactly(value: float) -> fmpq:
    return fmpq(*float(value).as_integer_ratio())


def as_float(value: object) -> float:
    return float(arb(value))


def empty_point(spec: Spec, index: int) -> Assignment:
    return Assignment(spec, index, Effort(10**12))


class Drawing:
    """Draws the variables of one point. Every value is a float, so that the module is given exactly the same point."""

    def __init__(self, spec: Spec, region: Region, rng: random.Random) -> None:
        self.spec, self.region, self.rng = spec, region, rng
        limit = _LARGEST_FOR_SLOW if spec.operators & _SLOW_FUNCTIONS else math.inf
        self.scales = [max(min(end, limit), -4 * limit) for end in region.scales]
        self.common = rng.uniform(*self.scales)

    def weights(self, count: int) -> list[float]:
        low, high = self.region.weights
        if self.region.uneven:
            return [10 ** self.rng.uniform(*((low, low + 3) if row else (high - 1, high))) for row in range(count)]
        return [float(round(10 ** self.rng.uniform(low, high))) for _ in range(count)]

    def values(self, point: Assignment, names: Iterable[str]) -> Values:
        """Values of these variables, given those of the earlier ones."""
        drawn: dict[Key, fmpq] = {}
        for name in self.spec.in_order(names):
            power = self.common if self.region.shared else self.rng.uniform(*self.scales)
            scale = 10**power if self.rng.random() < 0.75 else 1.0
            own = keys(point, [name])
            if self.spec[name].shape == "matrix" and self.spec[name].domain.kind != "real":
                drawn |= self._matrix(own, max(max(place) for _, place in own), scale)
                continue
            for key in own:
                drawn[key] = self._coordinate(point.having(drawn), key, scale)
        if outside(point.having(drawn), {name for name, _ in drawn}):
            raise Unsure("a drawn value was rounded out of its domain")
        return drawn

    def _matrix(self, own: list[Key], size: int, scale: float) -> dict[Key, fmpq]:
        root = np.array([[self.rng.uniform(-1, 1) for _ in range(size)] for _ in range(size)])
        matrix = scale * (root @ root.T + np.eye(size) / 2)
        return {key: exactly(matrix[key[1][0] - 1, key[1][1] - 1]) for key in own}

    def _coordinate(self, point: Assignment, key: Key, scale: float) -> fmpq:
        domain, rng = self.spec[key[0]].domain, self.rng
        if domain.values:
            return exactly(as_float(point(rng.choice(domain.values))))
        if domain.atoms and rng.random() < 0.4:
            return exactly(as_float(point(rng.choice(domain.points), *key[1])))
        low, high = (None if end is None else as_float(end) for end in ends(point, key))
        if high is not None and is_determined(point, key):
            return exactly(high)
        if domain.total and not domain.discrete and high is not None:  # on a grid, so that the shares add up exactly
            return exactly(max(round(high * rng.uniform(0.1, 0.9) * min(scale, 1) * 2**50), 1) / 2**50)
        return exactly(self._between(low, high, scale * rng.uniform(0.2, 4), domain.discrete))

    def _between(self, low: float | None, high: float | None, gap: float, whole: bool) -> float:
        rng = self.rng
        if whole:
            gap = float(round(min(gap, 2.0**52)))
            low, high = low and float(math.ceil(low)), high and float(math.floor(high))
        if low is None or high is None:
            return low + gap if low is not None else high - gap if high is not None else rng.choice((-gap, gap))
        if whole:
            return float(rng.randint(int(low), int(high)))
        share = min(gap, 1 / gap) * rng.uniform(0.2, 0.9)
        return high - share * (high - low) if share > 1e-15 and rng.random() < 0.5 else low + share * (high - low)


def nudged(point: Assignment, key: Key) -> Assignment:
    """The point with one value moved by about four units in its last place."""
    return replace(point, values={**point.values, key: point.values[key] * (1 - fmpq(1, 2**51))})
