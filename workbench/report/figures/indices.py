"""A few indices of a system, the finest on top, with a line from each cell to what it projects to."""

from typing import Any

from matplotlib.figure import Figure

from workbench.kernel.failures import Unable
from workbench.report.figures.canvas import BLUE, INK, SOFT, WIDTH, sheet
from workbench.report.figures.trees import tree
from workbench.rules.systems.levels import Level, indices, is_enumerated
from workbench.syntax.kinds import index_name, permutes, system_of
from workbench.syntax.spec import Spec
from workbench.theory.index_words import point_in_words

Row = tuple[str, dict[Any, str], dict[Any, Any]]  # its name, its cells' labels, and their images in the next row
MOST_CELLS, LEFT, STEP = 9, 1.05, 0.62


def draw(spec: Spec) -> Figure | None:
    if not system_of(spec).indexed:
        return None
    if system_of(spec).is_tree:
        return tree([f"node {node}" for node in range(1, 6)], last_is_dashed=True)
    listed = is_enumerated(spec) or any(map(permutes, spec.variables))
    rows = (_listed(spec) if listed else []) or _coordinates(spec)
    figure, axes = sheet(STEP * len(rows) - 0.1)
    pitch = min(0.9, (WIDTH - LEFT) / max(len(cells) for _, cells, _ in rows))
    above: dict[Any, list[float]] = {}
    for number, (name, cells, images) in enumerate(rows):
        y, below = 0.26 + STEP * number, dict[Any, list[float]]()
        axes.text(0.05, y, name, va="center", size=10, color=INK, parse_math=False)
        for column, (key, label) in enumerate(cells.items()):
            sources = above.get(key, [])
            x = sum(sources) / len(sources) if sources else LEFT + pitch * (column + 0.5)
            for source in sources:
                axes.plot([source, x], [y - STEP, y], color=SOFT, lw=0.9)
            lost = number + 1 < len(rows) and key not in images
            box = {
                "boxstyle": "round,pad=0.3",
                "fc": "white",
                "ec": SOFT if lost else BLUE,
                "ls": "--" if lost else "-",
            }
            axes.text(x, y, label, ha="center", va="center", size=9.5, color=INK, bbox=box, parse_math=False)
            below.setdefault(images.get(key), []).append(x)
        above = below
    return figure


def _coordinates(spec: Spec) -> list[Row]:
    if not system_of(spec).merges:
        return [(f"size {n}", {k: str(k) for k in range(1, n + 1)}, {k: k for k in range(1, n)}) for n in (5, 4, 3)]
    cells = {n: {k: "∪".join("ABCDE"[k : k + 1 if k < n - 1 else 5]) for k in range(n)} for n in (5, 4, 3)}
    return [(f"{n} blocks", cells[n], {k: min(k, n - 2) for k in range(n)}) for n in cells]


def _listed(spec: Spec) -> list[Row]:
    """The points of each index where they can be listed, and else its coordinates."""
    try:
        levels = [Level(spec, index) for index in indices(spec)[2::-1]]
        rows: list[Row] = []
        for level, lower in zip(levels, [*levels[1:], None], strict=True):
            if level.listed:
                images = {key: level.image(key, lower) for key in level.points} if lower else {}
                cells = {
                    key: point_in_words(spec, level.points[key].label).replace(" ", "")
                    for key in sorted(level.points, key=lambda key: images.get(key, key))
                }
            else:
                cells = {place: "–".join(map(str, place)) for place in level.places()}
                images = {place: place for place in lower.places()} if lower else {}
            rows += [(index_name(spec, level.index), cells, images)] * (len(cells) <= MOST_CELLS)
    except Unable:
        return []
    return rows
