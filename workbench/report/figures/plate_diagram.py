"""The plate diagram of a joint model."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.patches import Ellipse, FancyArrowPatch, FancyBboxPatch

from workbench.report.figures.canvas import INK, SOFT, sheet
from workbench.report.formulas.nodes import Display, children
from workbench.report.formulas.typesetting import GREEK, letters
from workbench.report.formulas.unicode import unicode
from workbench.report.joint.plate_layout import PlateDiagram

_RING, _SHADE = 0.44, "#d5dae0"  # inches across; the colour of what is observed


def _written(label: Display) -> tuple[str, bool]:
    """The text of a label, and whether it is mathematics. A name with any other signs stays plain text."""
    base, *indices = children(label) or [label]
    stem, digits = letters(base[1])
    below = [*filter(None, [digits]), *(index[1] for index in indices)]
    if not all(part.isascii() and part.isalnum() for part in (stem, *below)):
        return unicode(label), False
    return "$" + ("\\" + stem if stem in GREEK else stem) + f"_{{{','.join(below)}}}" * bool(below) + "$", True


def draw(diagram: PlateDiagram) -> Figure:
    width, height = diagram.size
    figure, axes = sheet(height, width)
    for box in diagram.boxes:
        corner, across, down = (box.left, box.top), box.right - box.left, box.bottom - box.top
        axes.add_patch(
            FancyBboxPatch(corner, across, down, boxstyle="round,pad=0,rounding_size=0.06", fill=False, ec=SOFT)
        )
        text, is_math = _written(box.label)
        axes.text(box.right - 0.04, box.bottom - 0.01, text, ha="right", va="bottom", size=9, parse_math=is_math)
    rings = {}
    for name, node in diagram.nodes.items():
        text, is_math = _written(node.label)
        length = len(unicode(node.label))
        look: dict[str, Any] = {
            "fc": _SHADE if node.role == "observed" else "white",
            "ec": "none" if node.role == "known" else INK,
        }
        across = min(0.66, max(_RING, 0.1 * length)) * (0.7 if node.role == "known" and length < 4 else 1)
        rings[name] = axes.add_patch(Ellipse((node.x, node.y), across, min(across, _RING), zorder=2, **look))
        axes.text(node.x, node.y, text, ha="center", va="center", size=min(12, 72 / length), parse_math=is_math)
    for parent, child in diagram.arrows:
        start, end = [(diagram.nodes[name].x, diagram.nodes[name].y) for name in (parent, child)]
        style: dict[str, Any] = {"mutation_scale": 10, "color": INK, "linewidth": 0.8, "shrinkA": 0, "shrinkB": 0}
        axes.add_patch(
            FancyArrowPatch(start, end, arrowstyle="-|>", patchA=rings[parent], patchB=rings[child], **style)
        )
    return figure
