"""The proof graph: a row for each claim, with a shape and a colour for its verdict."""

from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from workbench.report.figures.canvas import COLOURS, INK, SOFT, sheet
from workbench.theory.obligations import Report

ROW, LABELS, VERDICTS = 0.23, 1.95, 4.1  # inches
SHAPES = {"proved": "o", "refuted": "X", "bounded": "D", "unknown": "^", "inapplicable": "s"}


def draw_graph(report: Report) -> Figure:
    order = list(dict.fromkeys(part.id for obligation in report for part in report.support(obligation.id)))
    edges, depth = [(start, end) for end in order for start in report[end].rests_on], dict[str, int]()
    for claim in order:
        depth[claim] = 1 + max((depth[hypothesis] for hypothesis in report[claim].rests_on), default=-1)
    step = min(0.3, (LABELS - 0.4) / max(1, *depth.values()))
    at = {claim: (0.15 + step * depth[claim], 0.2 + ROW * row) for row, claim in enumerate(order)}
    figure, axes = sheet(ROW * len(order) + 0.2)
    curves = [point for start, end in edges for point in (at[start], (at[end][0], at[start][1]), at[end])]
    if curves:
        codes = [Path.MOVETO, Path.CURVE3, Path.CURVE3] * len(edges)
        axes.add_patch(PathPatch(Path(curves, codes), fill=False, color=SOFT, lw=0.8))
    for claim, (x, y) in at.items():
        obligation = report[claim]
        colour, cited = COLOURS[obligation.verdict], bool(obligation.cites) and obligation.theorem is None
        axes.plot([x, LABELS - 0.08], [y, y], ls=(0, (1, 3)), lw=0.5, color=SOFT, marker=SHAPES[obligation.verdict],
                  markevery=[0], ms=7.5, mec=colour, mew=1.2, mfc="white" if cited else colour)  # fmt: skip
        axes.text(LABELS, y, claim, va="center", size=9.5, color=INK, parse_math=False)
        words = obligation.verdict + ", cited" * (cited and obligation.verdict == "proved")
        axes.text(VERDICTS, y, words, va="center", size=9.5, color=colour)
    return figure
