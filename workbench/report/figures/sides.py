"""Both sides of a refuted identity."""

from decimal import Decimal

from matplotlib.figure import Figure

from workbench.report.figures.canvas import BLUE, COLOURS, INK, sheet
from workbench.report.witnesses.two_sides import Witness

LENGTH = 4.0  # inches, of the longer bar


def draw(witness: Witness) -> Figure | None:
    """A bar for each side. None unless both are numbers that the eye can tell apart."""
    values = [Decimal(side.decimal) for side in witness.sides if side.decimal]
    if len(values) < 2 or abs(values[0] - values[1]) <= max(map(abs, values)) / 200:
        return None
    low, high = min(Decimal(0), *values), max(Decimal(0), *values)
    zero, *ends = (0.1 + LENGTH * float((value - low) / (high - low)) for value in (Decimal(0), *values))
    figure, axes = sheet(1.35)
    for number, (side, end, colour) in enumerate(zip(witness.sides, ends, (COLOURS["refuted"], BLUE), strict=True)):
        y = 0.42 + 0.62 * number
        axes.barh(
            y, end - zero, 0.22, zero, fc=colour if number else "white", ec=colour, hatch="" if number else "////"
        )
        axes.plot([zero, zero], [y - 0.15, y + 0.15], color=INK, lw=1)
        axes.text(0.1, y - 0.2, side.label, size=9.5, color=INK, parse_math=False)
        axes.text(max(end, zero) + 0.08, y, side.decimal or "", va="center", size=9.5, color=colour)
    return figure
