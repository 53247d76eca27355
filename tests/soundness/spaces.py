"""Domains in floating point: membership, random points, projections and quadrature."""

from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
from soundness import structures
from soundness.numeric import Number, Point, close, eliminate, table

MOST_NODES = 40_000


class Unsure(Exception):
    """The oracle cannot tell."""


def keys(point, names):
    """Of the variables' coordinates, in an order in which each domain uses earlier ones only."""
    found = []
    for variable in (v for v in point.spec.variables if v.name in names):
        lines = range(variable.start, (point.index if variable.code == "vertices" else point.size) + 1)
        cells = ((j, k) for k in lines for j in range(1, k + 1))
        places = {"scalar": [()], "vector": [(k,) for k in lines], "matrix": cells}[variable.shape]
        places = [()] if variable.code in structures.LISTED else places
        found += [(variable.name, *place) for place in places]
    return found


def ends(point, key):
    """Of one coordinate, given the earlier ones. The last of a vector with a total has both ends equal."""
    name, *place = key
    domain = point.spec[name].domain
    if point.spec[name].code in structures.LISTED:
        return Number(0), Number(len(structures.labels(point.spec, point.index)) - 1)
    if len(place) == 2:
        if place[0] < place[1] or place[0] == 1:
            return (Number(0) if place[1] == 1 else None), None
        side = table([[point.values[name, j, place[1]]] for j in range(1, place[1])])
        return (side.mT @ eliminate(point.matrix(name, place[1] - 1))[0] @ side)[..., 0, 0], None
    low, high = (end and point(end, *place) for end in (domain.low, domain.high))
    if domain.total:
        high = point(domain.total) - sum(point.values[name, j] for j in range(1, place[0]))
        return (high if place[0] == point.size else low), high
    return low, high


def admits(point, key):
    domain, value = point.spec[key[0]].domain, point.values[key]
    if domain.values:
        return np.any([close(value, point(member)) for member in domain.values], axis=0)
    low, high = ends(point, key)
    fits = np.isfinite(value) & (close(value, np.round(value)) if domain.discrete else True)
    if domain.total:
        last = key[1] < point.size or abs(value - high) < 1e-15
        return fits & last & (value > 0 if domain.low_open else value >= 0)
    if low is not None:
        fits = fits & np.where(close(value, low), not (domain.low_open or domain.kind == "definite"), value > low)
    return fits if high is None else fits & np.where(close(value, high), not domain.high_open, value < high)


def inside(point, names):
    return np.all(np.broadcast_arrays(True, *(admits(point, key) for key in keys(point, names))), axis=0)


def density(point, role):
    law = point.spec.laws[role]
    return np.where(inside(point, law.drawn), point(law.density), 0)


def draw(point, names, rng, given, lebesgue=False):
    """Random values, except those that `given(key)` knows. A Lebesgue variable avoids ends and simple numbers."""
    point = point.having({})
    for key in keys(point, names):
        domain = point.spec[key[0]].domain
        low, high = ends(point, key)
        value = low if domain.total and key[1] == point.size else given(key)
        point.values[key] = Number(_random(domain, low, high, rng, lebesgue) if value is None else value)
    return point


def _random(domain, low, high, rng, lebesgue):
    if not all(end is None or np.isfinite(end) for end in (low, high)):
        raise Unsure
    if domain.values:
        _, top, bottom = rng.choice(domain.values)
        return Number(top) / bottom
    if domain.discrete:
        low = (-2 if high is None else high - 4) if low is None else low
        return low + rng.randint(0, 4 if high is None else max(0, min(int(high - low), 6 if domain.high else 10**6)))
    closed = [
        end for end, is_open in ((low, domain.low_open), (high, domain.high_open)) if end is not None and not is_open
    ]
    if closed and domain.kind == "real" and not (lebesgue or domain.total) and rng.random() < 0.25:
        return rng.choice(closed)
    share = rng.uniform(0.1, 0.9) if lebesgue else rng.randint(2, 14) / 16
    if low is None:
        return 4 * share - 2 if high is None else high - 4 * share
    return low + share * (4 if high is None else high - low)


def _listed(point, names):
    return [(name,) for name in names if point.spec[name].code in structures.LISTED]


def project(point, names, index):
    """The values of the variables at an index one step coarser."""
    coarse = replace(point, index=index)
    values = {key: point.values[key] for key in keys(coarse, names)}
    for key in _listed(point, names):
        values[key] = Number(structures.images(point.spec, point.index, index)[int(values[key])])
    for key in values if point.spec.system == "Partitions" else ():
        if key[1:] == (coarse.size,):
            blocks = {("sym", "u"): values[key], ("sym", "v"): point.values[key[0], point.size]}
            values[key] = point.having(blocks)(point.spec[key[0]].merge)
    return values


@dataclass(frozen=True)
class Grid:
    """Nodes, under four sets of weights: the rule, two coarser ones, and one that stops short of the ends."""

    point: Point
    weights: np.ndarray
    fineness: int

    @classmethod
    def over(cls, point, integrated):
        """With as fine a rule as the coordinates to be integrated leave room for."""
        domains = [(point.spec[key[0]].domain, key[-1]) for key in integrated if not _listed(point, key[:1])]
        long = sum(not (d.discrete and (d.high or d.total) or d.total and k == point.size) for d, k in domains)
        if long > 2:
            raise Unsure
        return cls(point, np.ones((4, 1), Number), 1200 if long < 2 else 84)

    def having(self, values):
        return replace(self, point=self.point.having(values))

    def extended(self, key, low, high):
        """With one more coordinate, between two ends."""
        domain = self.point.spec[key[0]].domain
        low, high = (None if end is None else np.reshape(end, (-1, 1)) for end in (low, high))
        if domain.values:
            nodes, weights = np.array([[self.point(value) for value in domain.values]]), np.ones((4, 1, 1))
        else:
            nodes, weights = (_whole_numbers if domain.discrete else _reals)(low, high, self.fineness)
        nodes, weights = np.broadcast_arrays(nodes, self.weights[:, :, None] * weights)
        rows, columns = np.nonzero(weights[0] > 0)
        if len(rows) > MOST_NODES:
            raise Unsure
        values = {k: v[rows] if np.ndim(v) else v for k, v in self.point.values.items()}
        point = self.point.having({**values, key: nodes[0, rows, columns]})
        return Grid(point, weights[:, rows, columns], self.fineness)

    def spanning(self, key):
        low, high = ends(self.point, key)
        if self.point.spec[key[0]].domain.total and key[1] == self.point.size:
            return self.having({key: low})
        return self.extended(key, low, high)

    def integral(self, integrand):
        """By each set of weights. Far nodes where the integrand is 0*inf count as 0.

        So does an infinite node that no other approaches: one factor overflowed, or the node fell on a closed end.
        """
        if not self.weights.size:
            return np.zeros(4, Number)
        terms = self.weights * integrand(self.point)
        finite = np.where(np.isfinite(terms), terms, 0)
        lone = self.weights.shape[1] > 100 and 0 < abs(finite).max() < 1e100
        rounding = np.array([0, 1e-15, 0, 0]) * abs(finite[0]).sum()  # so that terms which cancel leave a doubt
        return (finite if lone else np.where(np.isnan(terms), 0, terms)).sum(axis=1) + rounding


def _whole_numbers(low, high, fineness):
    if low is not None and high is not None:
        width = np.max(high - low, initial=0)
        if not width < 1000:
            raise Unsure
        nodes = low + np.arange(width + 1)
        return nodes, np.ones((4, 1, 1)) * (nodes <= high)
    reach = min(fineness, 600)
    steps = np.arange(-reach if low is None and high is None else 0, reach, dtype=Number)[None]
    nodes = low + steps if low is not None else steps if high is None else high - steps
    return nodes, np.where(np.arange(4)[:, None, None] < 3, 1, abs(steps) < reach / 4)


@cache
def _double_exponential(fineness):
    """Nodes and weights for the line, which the maps of `_reals` take onto each kind of interval."""
    k = np.arange(-fineness, fineness + 1)
    t = (k + Number(0.37)) * 5.25 / fineness  # off the simple numbers, where a density may be changed at will
    rules = np.array([k == k, 2 * (k % 2 == 0), 3 * (k % 3 == 0), abs(t) < 4.3])
    return np.sinh(t)[None], (rules * np.cosh(t) * 5.25 / fineness)[:, None]


def _reals(low, high, fineness):
    y, weights = _double_exponential(fineness)
    if low is None and high is None:
        return np.sinh(y), weights * np.cosh(y)
    if low is None or high is None:
        return (high - np.exp(y) if low is None else low + np.exp(y)), weights * np.exp(y)
    return low + (high - low) / (1 + np.exp(-y)), weights * (high - low) / (2 * np.cosh(y / 2)) ** 2


def mass(point, role):
    integrated = keys(point, point.spec.laws[role].drawn)
    grid = Grid.over(point, integrated)
    for key in integrated:
        grid = grid.spanning(key)
    return grid.integral(partial(density, role=role))


def marginal(fine, coarse, role):
    """The integral over the points that project to `coarse`. `fine` has the parameters."""
    spec, drawn = fine.spec, fine.spec.laws[role].drawn
    for key in _listed(fine, drawn):
        fibre = np.array(structures.images(spec, fine.index, coarse.index)) == coarse.values[key]
        return np.full(4, density(fine.having({key: Number(1) * np.arange(len(fibre))}), role)[fibre].sum())
    kept = {key: coarse.values[key] for key in keys(coarse, drawn)}
    touched = [key for key in keys(fine, drawn) if key not in kept]
    grids = [
        Grid.over(fine.having(kept), [(*key, None) for key in touched] if spec.system == "Partitions" else touched)
    ]
    for key in touched:
        if spec.system == "Partitions":
            grids = [part for grid in grids for part in _splits(grid, key[0], kept[key[0], coarse.size])]
        else:
            grids = [grid.spanning(key) for grid in grids]
    return sum(grid.integral(partial(density, role=role)) for grid in grids)


def _splits(grid, name, union):
    """The ways in which the last two blocks merge to `union`."""
    point, variable = grid.point, grid.point.spec[name]
    first, second = (name, point.size - 1), (name, point.size)
    bounds = (variable.domain.low, variable.domain.high)
    (low, high), (least, most) = ([end and point(end, key[1]) for end in bounds] for key in (first, second))
    if variable.merge[0] == "add":
        low, high = _tighter(np.maximum, low, most, union), _tighter(np.minimum, high, least, union)
        grid = grid.extended(first, low, high)
        return [grid.having({second: union - grid.point.values[first]})]
    if variable.merge[0] not in ("max", "min") or variable.domain.values:
        raise Unsure
    gap, top = int(variable.domain.discrete), variable.merge[0] == "max"
    return [
        grid.having({first: union}).extended(second, *((least, union) if top else (union, most))),
        grid.having({second: union}).extended(first, *((low, union - gap) if top else (union + gap, high))),
    ]


def _tighter(choose, own, other, union):
    return own if other is None else union - other if own is None else choose(own, union - other)
