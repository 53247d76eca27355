"""A binary tree, whose node k has the children 2k and 2k + 1."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from workbench.report.figures.canvas import BLUE, INK, SOFT, WIDTH, sheet

STEP = 0.75  # inches between levels


def tree(labels: Sequence[str], last_is_dashed: bool = False) -> Figure:
    """A box for each node that is split, and a twig for each cell that is not."""
    figure, axes = sheet(STEP * len(labels).bit_length() + 0.45)

    def place(node: int) -> tuple[float, float]:
        level = node.bit_length() - 1
        return WIDTH * ((node - 2**level) + 0.5) / 2**level, 0.3 + STEP * level

    for node, label in enumerate(labels, 1):
        line = "--" if last_is_dashed and node == len(labels) else "-"
        for child in (2 * node, 2 * node + 1):
            axes.plot(*zip(place(node), place(child), strict=True), line, color=SOFT, lw=1, marker="o", ms=3)
        box = {"boxstyle": "round,pad=0.3", "fc": "white", "ec": BLUE, "ls": line}
        axes.text(*place(node), label, ha="center", va="center", size=9.5, color=INK, bbox=box, parse_math=False)
    return figure
