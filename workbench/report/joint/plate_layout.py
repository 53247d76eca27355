"""A plate diagram on a grid. A seeded search looks for short arrows, and for boxes that hold no stranger."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import dist, exp
from random import Random
from typing import Literal

from workbench.report.formulas.nodes import Display
from workbench.report.joint.plate_notation import PlateNotation
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.model import JointSpec

Cell = tuple[int, int]  # column and row
Places = dict[str, Cell]
_MOVES, _MARGIN, _NESTING = 3000, 0.36, 0.15  # of the search; around a box, and for each box within it, in inches


@dataclass(frozen=True)
class Node:
    """In inches from the top left."""

    label: Display
    role: Literal["known", "latent", "observed"]
    x: float
    y: float


@dataclass(frozen=True)
class Box:
    label: Display
    left: float
    top: float
    right: float
    bottom: float


def tied(spec: JointSpec, name: str) -> bool:
    """Whether a family ties the entries of a variable together, as a chain or a partition does."""
    units = len(spec[name].unit_indices)
    density = spec.law_of(name).density
    places = {entry.subscripts[:units] for entry in p.items(density) if entry.name == name}
    return spec.is_partition(name) or len(places) > 1


class PlateDiagram:
    """The search runs when the nodes or the boxes are first asked for."""

    def __init__(self, show: PlateNotation) -> None:
        spec = self.spec = show.spec
        self.show = show
        self.arrows = [
            (parent, child)
            for role, law in spec.laws.items()
            for child in law.drawn
            for parent in spec.parameters(role)
        ]
        self.arrows += [
            (spec.plate(plate).partition, v.name)
            for v in spec.variables
            for plate in v.plates
            if spec.plate(plate).partition
        ]
        self.arrows = list(dict.fromkeys(self.arrows))
        linked = {name for arrow in self.arrows for name in arrow}.union(spec.drawn)
        self.names = spec.in_order(linked)
        members = {
            plate.name: [name for name in self.names if plate.name in self._plates(name)] for plate in spec.plates
        }
        self.members = dict(
            sorted(((plate, own) for plate, own in members.items() if own), key=lambda pair: len(pair[1]))
        )

    def _plates(self, name: str) -> tuple[str, ...]:
        """A row with a total is drawn as one value."""
        return self.spec[name].plates[: len(self.spec[name].unit_indices)]

    def _strangers(self, places: Places, members: list[str]) -> int:
        """How many other variables lie in the box around these."""
        (left, top), (right, bottom) = _corners([places[name] for name in members])
        return sum(left <= x <= right and top <= y <= bottom for x, y in places.values()) - len(members)

    def _cost(self, places: Places) -> float:
        lines = [(places[parent], places[child]) for parent, child in self.arrows]
        cost = sum(dist(a, b) + 1.5 * (b[1] < a[1]) + 0.6 * (b[1] == a[1]) for a, b in lines)
        cost += 12 * sum(_passes(line, cell) for line in lines if dist(*line) > 1.5 for cell in places.values())
        cost += 1.5 * sum(_cross(*pair) for pair in combinations(lines, 2))
        boxes = []
        for members in self.members.values():
            (left, top), (right, bottom) = _corners([places[name] for name in members])
            cost += 25 * self._strangers(places, members) + 0.4 * (right - left + 1) * (bottom - top + 1)
            boxes.append((set(members), left, top, right, bottom))
        for (own, *a), (other, *b) in combinations(boxes, 2):
            cost += 8 * (own.isdisjoint(other) and a[0] <= b[2] and b[0] <= a[2] and a[1] <= b[3] and b[1] <= a[3])
        return cost

    @cached_property
    def _places(self) -> Places:
        """By simulated annealing."""
        rng, side = Random(0), 2 + round(len(self.names) ** 0.5)
        cells = [(column, row) for row in range(side) for column in range(side)]
        places = best = dict(zip(self.names, cells, strict=False))
        cost = least = self._cost(places)
        for move in range(_MOVES):
            name, cell = rng.choice(self.names), rng.choice(cells)
            other = {each: places[name] if at == cell else at for each, at in places.items()} | {name: cell}
            new = self._cost(other)
            if new <= cost or rng.random() < exp((cost - new) / (4 * (1 - move / _MOVES) ** 2 + 0.01)):
                places, cost = other, new
            if cost < least:
                best, least = places, cost
        (left, top), _ = _corners(list(best.values()))
        return {name: (column - left, row - top) for name, (column, row) in best.items()}

    @cached_property
    def _margins(self) -> dict[str, float]:
        found: dict[str, float] = {}
        for plate, own in self.members.items():
            inner = [margin for other, margin in found.items() if set(own) & set(self.members[other])]
            found[plate] = max(inner, default=_MARGIN - _NESTING) + _NESTING
        return found

    @cached_property
    def nodes(self) -> dict[str, Node]:
        spec, pitch, found = self.spec, 2 * max(self._margins.values(), default=_MARGIN) + 0.1, {}
        for name, (column, row) in self._places.items():
            indices = spec[name].unit_indices
            role: Literal["known", "latent", "observed"]
            role = "observed" if name in spec.observed else "latent" if name in spec.drawn else "known"
            found[name] = Node(
                self.show.at(*indices).entry(name, indices), role, (column + 0.5) * pitch, (row + 0.5) * pitch
            )
        return found

    @cached_property
    def boxes(self) -> list[Box]:
        """A plate whose box would hold a stranger gets a box for each of its variables."""
        found = []
        for plate, members in self.members.items():
            margin, is_whole = self._margins[plate], not self._strangers(self._places, members)
            for group in [members] if is_whole else [[name] for name in members]:
                (left, top), (right, bottom) = _corners([(self.nodes[name].x, self.nodes[name].y) for name in group])
                found.append(Box(self.show.extent(plate), left - margin, top - margin, right + margin, bottom + margin))
        return found

    @property
    def size(self) -> tuple[float, float]:
        (left, top), (right, bottom) = _corners([(node.x, node.y) for node in self.nodes.values()])
        return left + right, top + bottom


def _corners(points: list) -> tuple[tuple, tuple]:
    xs, ys = zip(*points, strict=True)
    return (min(xs), min(ys)), (max(xs), max(ys))


def _turn(a: Cell, b: Cell, c: Cell) -> int:
    """Twice the signed area of a triangle."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def _passes(line: tuple[Cell, Cell], cell: Cell) -> bool:
    """Whether an arrow runs through a variable on its way."""
    length = dist(*line)
    return abs(_turn(*line, cell)) < 0.35 * length and max(dist(end, cell) for end in line) < length


def _cross(first: tuple[Cell, Cell], second: tuple[Cell, Cell]) -> bool:
    return all(_turn(*line, a) * _turn(*line, b) < 0 for line, (a, b) in ((first, second), (second, first)))
