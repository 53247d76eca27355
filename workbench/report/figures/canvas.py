"""What all pictures share. They are plain `Figure` objects, so pyplot and its windows are never involved."""

import io
import warnings
from collections.abc import Callable
from typing import Any

from matplotlib import rc_context, rcParamsDefault
from matplotlib.axes import Axes
from matplotlib.figure import Figure

INK, SOFT, BLUE = "#1c2024", "#8a929b", "#0b5cad"
COLOURS = {"proved": "#1d7f50", "refuted": "#c4431d", "bounded": "#b07a00", "unknown": "#b07a00", "inapplicable": SOFT}
WIDTH = 5.6  # inches: on a phone, 10 points are then still legible
_STYLE: Any = {key: rcParamsDefault[key] for key in rcParamsDefault if key != "backend"} | {"svg.hashsalt": "workbench"}


class Drawing(Figure):
    """Jupyter shows a plain `Figure` only once pyplot has been used."""

    def _repr_png_(self) -> bytes:
        self.savefig(file := io.BytesIO(), format="png")
        return file.getvalue()


def sheet(height: float, width: float = WIDTH) -> tuple[Figure, Axes]:
    """A blank figure whose coordinates are inches, from the top left."""
    figure = Drawing(figsize=(width, height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0), xticks=[], yticks=[])
    axes.set_axis_off()
    return figure, axes


def chart(height: float, left: float = 0.12, bottom: float = 0.5) -> tuple[Figure, Axes]:
    """`left` is a share of the width, and `bottom` is in inches."""
    figure = Drawing(figsize=(WIDTH, height))
    axes = figure.add_axes((left, bottom / height, 0.97 - left, 1 - (bottom + 0.35) / height))
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def svg(draw: Callable[[], Figure | None]) -> bytes:
    """The same bytes for the same picture, whatever style the user has set; none if nothing is drawn."""
    file = io.BytesIO()
    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a name in a script that the font lacks
        if figure := draw():
            figure.savefig(file, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    return file.getvalue()
