"""A commuting diagram, with numbers along both paths and the failing corner marked."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch

from workbench.report.figures.canvas import BLUE, COLOURS, INK, SOFT, WIDTH, sheet
from workbench.report.lessons.squares import Square

LINE, GAP, BOX = 0.175, 0.62, 2.15  # inches: a line of numbers, between rows, the widest box


def draw_square(square: Square) -> Figure:
    lines = {name: _lines(square, name) for name in square.places}
    rows = range(1 + max(row for _, row in square.places.values()))
    heights = [
        0.42 + LINE * max((len(lines[n]) for n, p in square.places.items() if p[1] == row), default=0) for row in rows
    ]
    figure, axes = sheet(sum(heights) + GAP * (len(rows) - 1) + 0.2)
    boxes = {}
    for name, (column, row) in square.places.items():
        x, y = WIDTH / 2 + (column - 0.5) * (BOX + 1.1), 0.1 + sum(heights[:row]) + GAP * row + heights[row] / 2
        boxes[name] = (x, y), _box(axes, square, name, lines[name], (x, y), heights[row])
    for arrow, bend in square.bends():
        (start, first), (end, second) = boxes[arrow.source], boxes[arrow.target]
        style: dict[str, Any] = {
            "arrowstyle": "->",
            "connectionstyle": f"arc3,rad={-bend / 100}",
            "mutation_scale": 13,
            "color": INK,
        }
        axes.add_patch(FancyArrowPatch(start, end, patchA=first, patchB=second, shrinkA=3, shrinkB=3, **style))
        level, swing = start[1] == end[1], bend / 200
        x = (start[0] + end[0]) / 2 + swing * (end[1] - start[1])
        y = (start[1] + end[1]) / 2 - swing * (end[0] - start[0])
        y += 0 if level else (first.get_height() - second.get_height()) / 4
        place = (
            (x, y - 0.05, "center", "bottom")
            if level
            else (x + 0.08, y - 0.06 * (start[0] != end[0]), "left", "center")
        )
        _label(axes, square, arrow.label, *place, size=9 if len(arrow.label) > 16 else 11)
    return figure


def _lines(square: Square, name: str) -> list[str]:
    """At the corner, what the first path brings, a sign, and what the second brings."""
    values = square.values.get(name, [])
    if not values:
        return []
    between = "≠" if square.verdict == "refuted" else "="
    joint = (
        f" {between} " if len("".join(values).rpartition(":")[2]) < 20 and "\n" not in values[-1] else f"\n{between}\n"
    )
    return joint.join(values).split("\n")


def _box(
    axes: Axes, square: Square, name: str, lines: list[str], centre: tuple[float, float], height: float
) -> FancyBboxPatch:
    (x, y), meets = centre, name == square.corner
    colour, fails = COLOURS[square.verdict] if meets else SOFT, meets and square.verdict == "refuted"
    style: dict[str, Any] = {
        "fc": "#fdeee9" if fails else "white",
        "ec": colour,
        "lw": 2.4 if fails else 1.4 if meets else 0.7,
    }
    box = FancyBboxPatch((x - BOX / 2, y - height / 2), BOX, height, "round,pad=0,rounding_size=0.06", **style)
    axes.add_patch(box)
    top = y - LINE * len(lines) / 2
    _label(axes, square, name, x, top, "center", "center", size=12)
    size = min(9.5, 270 / max(map(len, ["1", *lines])))
    if lines:
        axes.text(
            x,
            top + 0.17,
            "\n".join(lines),
            ha="center",
            va="top",
            size=size,
            color=BLUE,
            parse_math=False,
            linespacing=1.3,
        )
    if meets and square.verdict in ("proved", "refuted"):
        axes.text(
            x + BOX / 2 - 0.06,
            y - height / 2 + 0.06,
            "✗" if fails else "✓",
            ha="right",
            va="top",
            size=13,
            color=colour,
        )
    return box


def _label(axes: Axes, square: Square, words: str, x: float, y: float, ha: str, va: str, size: float) -> None:
    source = square.mathematics(words)
    style: dict[str, Any] = {"size": size, "color": INK, "parse_math": bool(source), "math_fontfamily": "cm"}
    axes.text(x, y, f"${source}$" if source else words, ha=ha, va=va, **style)
