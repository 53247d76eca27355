"""The paper's diagrams laid out on a grid, with numbers carried along both paths."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from workbench.kernel.failures import OutOfTime, time_limit
from workbench.prover.attempts import FAILURES
from workbench.report.document import Paragraph, say
from workbench.report.lessons.numbers import Numbers, numbers
from workbench.syntax.statements import Map
from workbench.theory.diagrams import Diagram
from workbench.theory.drawings import Drawing
from workbench.theory.obligations import Report

SECONDS = 0.5  # for the numbers of one diagram
_SQUARES = {  # the first corner, the arrow from it, and the second corner; the lower row is their projection
    "(4.2)": ("parameters", "density", "law"),
    "(A.2)": ("data", "summarize", "statistic"),
    "(6.3)": ("prior and data", "update", "posterior"),
    "(4.3)": ("prior and data", "condition", "posterior"),
    "Sec. 4.4": ("prior and data", "update", "posterior"),
}


@dataclass(frozen=True)
class Square:
    """`values` has the numbers at some spaces: one line for each path that reaches it, if they are to be compared."""

    diagram: Drawing
    verdict: str
    places: dict[str, tuple[int, int]]  # column and row
    values: Numbers = field(default_factory=dict)

    @property
    def corner(self) -> str:
        """Where the paths meet."""
        sources = {arrow.source for arrow in self.diagram.maps}
        ends = [name for name in self.places if name not in sources]
        return next((name for name in self.values if len(self.values[name]) > 1), ends[-1])

    @property
    def outcome(self) -> Paragraph:
        words = {"proved": "Both paths give the same result.", "refuted": "The paths differ at the marked corner."}
        return say(words.get(self.verdict, "It is not decided whether the paths agree."))

    @property
    def caption(self) -> Paragraph:
        example = (
            " The numbers are the counterexample's" if self.verdict == "refuted" else " The numbers are one example"
        )
        compared = len(self.values.get(self.corner, ())) > 1 and len(self.places) == 4 and self.diagram.name != "(A.2)"
        example += "; at the corner, the upper path's result comes first." if compared else "."
        return say("{}{}", list(self.outcome.parts), example * bool(self.values))

    def bends(self) -> Iterator[tuple[Map, int]]:
        """Each map with an angle, by which it avoids an earlier one between the same spaces, or a space in its way."""
        for number, arrow in enumerate(self.diagram.maps):
            twins = sum((a.source, a.target) == (arrow.source, arrow.target) for a in self.diagram.maps[:number])
            start, end = self.places[arrow.source], self.places[arrow.target]
            yield arrow, 35 * (twins + (start[0] == end[0] and abs(start[1] - end[1]) > 1))


def carried(report: Report, diagrams: list[Drawing]) -> Iterator[Square]:
    """The paper's squares in words, and a model's own diagrams as it names them. The paper's others are left out."""
    for diagram in diagrams:
        obligation, is_own = report[diagram.claim], any(space.variables for space in diagram.spaces.values())
        if not is_own and diagram.name not in _SQUARES:
            continue
        try:
            with time_limit(SECONDS):
                values = numbers(report, diagram) if obligation.verdict in ("proved", "refuted") else {}
        except (*FAILURES, OutOfTime):
            values = {}
        shown = diagram if is_own else _in_words(diagram)
        values = {new: values[old] for old, new in zip(diagram.spaces, shown.spaces, strict=True) if old in values}
        yield Square(shown, obligation.verdict, _places(shown), values)


def _in_words(diagram: Drawing) -> Drawing:
    start, action, end = _SQUARES[diagram.name]
    a, b, c, d = start, end, f"projected {start}", f"projected {end}"
    arrows = (a, action, b), (a, "project", c), (b, "project", d), (c, action, d)
    return Diagram.drawn(diagram.name, diagram.claim, *arrows)


def _places(diagram: Drawing) -> dict[str, tuple[int, int]]:
    """Each space to the right of or below those that map to it."""
    places: dict[str, tuple[int, int]] = {}
    sources = {name: [arrow.source for arrow in diagram.maps if arrow.target == name] for name in diagram.spaces}
    while len(places) < len(sources):
        waiting = [name for name in sources if name not in places]
        name = next((name for name in waiting if all(source in places for source in sources[name])), waiting[0])
        before = {places[source] for source in sources[name] if source in places}
        column, row = (max((place[axis] for place in before), default=0) for axis in (0, 1))
        right = [(column + 1, row)] if len(before) == 1 and column < 1 else []
        below = [(column, row + k) for k in range(1, len(sources) + 1)]
        places[name] = next(place for place in [(column, row), *right, *below] if place not in places.values())
    return places
