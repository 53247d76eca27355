"""The paper's diagrams laid out on a grid, with numbers carried along both paths."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from workbench.kernel.failures import OutOfTime, time_limit
from workbench.prover.attempts import FAILURES
from workbench.report.document import Paragraph, Reference, say
from workbench.report.formulas.typesetting import GREEK
from workbench.report.lessons.numbers import Numbers, numbers
from workbench.syntax.statements import Map
from workbench.theory.drawings import Drawing
from workbench.theory.obligations import Report

SECONDS = 0.5  # for the numbers of one diagram
_WORDS = {" x ": r" \times ", " given ": r" \mid ", "...": r"\ldots "}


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
        words = {"proved": "commutes", "refuted": "fails at the marked corner"}.get(self.verdict, "is not decided")
        return say("The diagram {} {} ({}).", self.diagram.name, words, Reference(self.diagram.claim))

    @property
    def caption(self) -> Paragraph:
        example = " The numbers are the witness's" if self.verdict == "refuted" else " The numbers are one example"
        compared = len(self.values.get(self.corner, ())) > 1 and len(self.places) == 4 and self.diagram.name != "(A.2)"
        example += "; at the corner, the upper path's result comes first." if compared else "."
        return say("{}{}", list(self.outcome.parts), example * bool(self.values))

    def bends(self) -> Iterator[tuple[Map, int]]:
        """Each map with an angle, by which it avoids an earlier one between the same spaces, or a space in its way."""
        for number, arrow in enumerate(self.diagram.maps):
            twins = sum((a.source, a.target) == (arrow.source, arrow.target) for a in self.diagram.maps[:number])
            start, end = self.places[arrow.source], self.places[arrow.target]
            yield arrow, 35 * (twins + (start[0] == end[0] and abs(start[1] - end[1]) > 1))

    def mathematics(self, label: str) -> str | None:
        """A label of one of the paper's diagrams, in TeX. A user's label is text, and gives None."""
        if any(space.variables for space in self.diagram.spaces.values()) or not _is_plain(label):
            return None
        for words, sign in _WORDS.items():
            label = label.replace(words, sign)
        label = re.sub(r"_([A-Z]{2,})", r"_{\1}", label).replace("} ", r"}\, ")
        return re.sub(r"(?<![\\A-Za-z])[A-Za-z]{3,}", lambda name: "\\" * (name[0] in GREEK) + name[0], label)


def _is_plain(label: str) -> bool:
    flat = re.sub(r"[_^](\{[^{}]*\}|[A-Za-z0-9]+)", "", re.sub(r"_[0-9a-z]\}", "}", label))
    return bool(
        re.fullmatch(r"[A-Za-z0-9()\[\],.+' ]+", flat) and re.fullmatch(r"[\w^{}()\[\],.+' ]+", label, re.ASCII)
    )


def carried(report: Report, diagrams: list[Drawing]) -> Iterator[Square]:
    for diagram in diagrams:
        obligation = report[diagram.claim]
        try:
            with time_limit(SECONDS):
                values = numbers(report, diagram) if obligation.verdict in ("proved", "refuted") else {}
        except (*FAILURES, OutOfTime):
            values = {}
        yield Square(diagram, obligation.verdict, _places(diagram), values)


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
