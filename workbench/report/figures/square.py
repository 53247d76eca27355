"""A commuting diagram, with numbers along both paths and the failing corner marked."""

from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch

from workbench.report.figures.canvas import BLUE, COLOURS, INK, SOFT, WIDTH, sheet
from workbench.report.lessons.diagram_layout import Square
from workbench.report.meanings import MARKS

LINE, GAP, BOX = 0.175, 0.62, 2.15  # inches: a line of numbers, between rows, the widest box


class _Box(NamedTuple):
    centre: complex
    height: float

    def edge(self, towards: complex) -> complex:
        """The point just outside the box, on the way from its centre to another."""
        way = towards - self.centre
        return self.centre + way / max(abs(way.real) / (BOX / 2 + 0.04), abs(way.imag) / (self.height / 2 + 0.04))


def draw(square: Square) -> Figure:
    lines = {name: _lines(square, name) for name in square.places}
    rows = range(1 + max(row for _, row in square.places.values()))
    heights = [
        0.42 + LINE * max((len(lines[n]) for n, p in square.places.items() if p[1] == row), default=0) for row in rows
    ]
    figure, axes = sheet(sum(heights) + GAP * (len(rows) - 1) + 0.2)
    boxes = {}
    for name, (column, row) in square.places.items():
        x, y = WIDTH / 2 + (column - 0.5) * (BOX + 1.1), 0.1 + sum(heights[:row]) + GAP * row + heights[row] / 2
        boxes[name] = _Box(complex(x, y), heights[row])
        _draw_box(axes, square, name, lines[name], boxes[name])
    for arrow, bend in square.bends():
        _draw_arrow(axes, arrow.label, boxes[arrow.source], boxes[arrow.target], bend / 100)
    return figure


def _draw_arrow(axes: Axes, label: str, source: _Box, target: _Box, bend: float) -> None:
    """The ends are computed here: matplotlib's own clipping at a patch would take half the picture's time."""
    aside = -1j * bend * (target.centre - source.centre)
    control = (source.centre + target.centre) / 2 + aside
    start, end = source.edge(control), target.edge(control)
    style: dict[str, Any] = {"arrowstyle": "->", "connectionstyle": f"arc3,rad={-bend}", "mutation_scale": 13}
    axes.add_artist(FancyArrowPatch(_xy(start), _xy(end), shrinkA=0, shrinkB=0, color=INK, **style))
    x, y = _xy((start + end - 1j * bend * (end - start)) / 2)
    level, slanted = source.centre.imag == target.centre.imag, source.centre.real != target.centre.real
    place = (x, y - 0.05, "center", "bottom") if level else (x + 0.08, y - 0.1 * slanted, "left", "center")
    _label(axes, label, *place, size=9.5)


def _xy(point: complex) -> tuple[float, float]:
    return point.real, point.imag


def _lines(square: Square, name: str) -> list[str]:
    """At the corner, what the first path brings, a sign, and what the second brings."""
    values = square.values.get(name, [])
    if not values:
        return []
    between = "≠" if square.verdict == "refuted" else "="
    short = len("".join(values).rpartition(":")[2]) < 20 and "\n" not in values[-1]
    return (f" {between} " if short else f"\n{between}\n").join(values).split("\n")


def _draw_box(axes: Axes, square: Square, name: str, lines: list[str], box: _Box) -> None:
    (x, y), meets = _xy(box.centre), name == square.corner
    colour, fails = COLOURS[square.verdict] if meets else SOFT, meets and square.verdict == "refuted"
    style: dict[str, Any] = {"fc": "#fdeee9" if fails else "white", "ec": colour, "lw": 0.7 * (1 + meets + fails)}
    corner = (x - BOX / 2, y - box.height / 2)
    axes.add_artist(FancyBboxPatch(corner, BOX, box.height, "round,pad=0,rounding_size=0.06", **style))
    top, size = y - LINE * len(lines) / 2, min(9.5, 270 / max(map(len, ["1", *lines])))
    _label(axes, name, x, top, "center", "center", size=10)
    numbers: dict[str, Any] = {"size": size, "color": BLUE, "parse_math": False, "linespacing": 1.3}
    axes.text(x, top + 0.17, "\n".join(lines), ha="center", va="top", **numbers)
    if meets and square.verdict in ("proved", "refuted"):
        axes.text(x + BOX / 2 - 0.06, corner[1] + 0.06, MARKS[square.verdict], ha="right", va="top", size=13, c=colour)


def _label(axes: Axes, words: str, x: float, y: float, ha: str, va: str, size: float) -> None:
    axes.text(x, y, words, ha=ha, va=va, size=size, color=INK, parse_math=False)
