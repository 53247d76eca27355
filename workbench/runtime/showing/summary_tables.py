"""A labelled table of answers."""

import html
from collections.abc import Mapping
from importlib import import_module
from typing import Any

import numpy as np

_MOST_ROWS = 60  # that are printed; a longer table shows its two ends


class Summary:
    """`table["mean"]` is a column as an array, and `to_pandas()` the whole as a frame, indexed by its `labels`."""

    def __init__(self, labels: Mapping[str, Any], columns: Mapping[str, Any], note: str = "") -> None:
        self.labels = {name: np.asarray(values) for name, values in labels.items()}
        self.columns = {name: np.asarray(values) for name, values in columns.items()}
        self.note = note

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def __getitem__(self, name: str) -> np.ndarray:
        everything = self.labels | self.columns
        if name not in everything:
            raise KeyError(f"there is no column {name!r}, only {', '.join(everything)}")
        return everything[name]

    def to_pandas(self) -> Any:
        return import_module("pandas").DataFrame(self.labels | self.columns).set_index(list(self.labels))

    def _cells(self) -> list[list[str]]:
        """The heading and the rows that are shown, as text."""
        count, cells = len(self), []
        rows = np.arange(count) if count <= _MOST_ROWS else np.r_[:10, count - 10 : count]
        spreads = self.columns.get("sd", np.full(count, np.inf))
        for row in rows:
            numbers = [
                _number(column[row], spreads[row] if name in ("mean", "lower", "upper") else np.inf)
                for name, column in self.columns.items()
            ]
            cells.append([*(label_text(column[row]) for column in self.labels.values()), *numbers])
        if len(rows) < count:
            cells.insert(10, ["..."] * len(cells[0]))
        return [[*self.labels, *self.columns], *cells]

    def _footer(self) -> str:
        return "; ".join(filter(None, [f"{len(self)} rows" * (len(self) > _MOST_ROWS), self.note]))

    def __repr__(self) -> str:
        cells = self._cells()
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        aligned = [str.ljust] * len(self.labels) + [str.rjust] * len(self.columns)
        lines = [
            "  ".join(pad(cell, width) for pad, cell, width in zip(aligned, row, widths, strict=True)) for row in cells
        ]
        return "\n".join([*lines, self._footer()]).rstrip()

    def _repr_html_(self) -> str:
        rows = []
        for number, row in enumerate(self._cells()):
            tags = ["th" if not number or k < len(self.labels) else "td" for k in range(len(row))]
            rows.append("".join(f"<{tag}>{html.escape(cell)}</{tag}>" for tag, cell in zip(tags, row, strict=True)))
        caption = f"<caption>{html.escape(self._footer())}</caption>" * bool(self._footer())
        return f"<table>{caption}{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def label_text(label: object) -> str:
    return f"{label:.10g}" if isinstance(label, float) else str(label)


def _number(value: Any, spread: float) -> str:
    """Four digits, or as many as show two of the spread. Whole numbers are written out."""
    if not isinstance(value, float) or not np.isfinite(value):
        return str(value)
    if value.is_integer() and abs(value) < 1e12:
        return str(int(value))
    leading = int(np.log10(abs(value))) + 1
    digits = max(
        4, leading * (leading < 12), leading - int(np.floor(np.log10(spread))) + 1 if 0 < spread < np.inf else 0
    )
    return f"{value:.{min(digits, 16)}g}"
