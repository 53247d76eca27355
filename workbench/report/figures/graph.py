"""The proof graph: a row for each claim, with a shape and a colour for its verdict."""

from matplotlib.figure import Figure

from workbench.report.figures.canvas import COLOURS, INK, SOFT, sheet
from workbench.report.standing import heading
from workbench.theory.obligations import Report

ROW, LABELS = 0.23, 1.75  # inches
SHAPES = {"proved": "o", "refuted": "X", "bounded": "D", "unknown": "^", "inapplicable": "s"}


def draw(report: Report) -> Figure:
    order = list(dict.fromkeys(part.id for obligation in report for part in report.support(obligation.id)))
    conclusions = [claim for claim in order if report[claim].rests_on]
    step = min(0.3, (LABELS - 0.3) / max(1, len(conclusions)))
    columns = {claim: number for number, claim in enumerate(conclusions, 1)}
    at = {claim: (0.15 + step * columns.get(claim, 0), 0.2 + ROW * row) for row, claim in enumerate(order)}
    figure, axes = sheet(ROW * len(order) + 0.2)
    for claim in conclusions:
        (x, y), rows = at[claim], [at[hypothesis][1] for hypothesis in report[claim].rests_on]
        axes.plot([x] * (len(rows) + 1), [y, *sorted(rows, reverse=True)], ".-", ms=5, lw=0.9, color=INK)
    for claim, (x, y) in at.items():
        obligation = report[claim]
        colour, cited = COLOURS[obligation.verdict], bool(obligation.cites) and obligation.theorem is None
        axes.plot([x, LABELS - 0.08], [y, y], lw=0.4, color=SOFT, marker=SHAPES[obligation.verdict],
                  markevery=[0], ms=7.5, mec=colour, mew=1.2, mfc="white" if cited else colour)  # fmt: skip
        axes.text(LABELS, y, heading(report, obligation), va="center", size=7.5, color=INK, parse_math=False)
    return figure
