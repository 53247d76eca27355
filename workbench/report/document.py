"""A document, before it has a format. Strings are always text; a tuple is a display node."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from workbench.report.formulas.nodes import Display


@dataclass(frozen=True)
class Reference:
    """A link to where a claim is told: a `Claim`, or the reference that says `here`. It shows `words`, or the id."""

    claim: str
    here: bool = False
    words: str = ""


@dataclass(frozen=True)
class OtherModel:
    """The name of another model. In a site that has its page, it is a link under that model's title."""

    name: str


@dataclass(frozen=True)
class Aside:
    """A small reference, such as the number of a cited theorem."""

    words: str


@dataclass(frozen=True)
class Verdict:
    """A `limitation` is a refutation that shows a property of a correct model, and no mistake."""

    word: str
    limitation: bool = False


Inline = str | Display | Reference | OtherModel | Aside | Verdict


@dataclass(frozen=True)
class Paragraph:
    parts: Sequence[Inline]


@dataclass(frozen=True)
class Formula:
    term: Display


@dataclass(frozen=True)
class Items:
    items: Sequence[Sequence["Block"]]
    numbered: bool = False


@dataclass(frozen=True)
class Fold:
    """Shut until it is clicked. On paper it is set in small type, or left out if it is only `algebra`."""

    summary: Paragraph
    blocks: Sequence["Block"]
    algebra: bool = False
    summed_up: bool = False  # whether, on paper, the summary is enough


@dataclass(frozen=True)
class Table:
    """With an empty `head`, each row is a label and what it labels."""

    head: Sequence[str]
    rows: Sequence[Sequence[Paragraph]]


@dataclass(frozen=True)
class Code:
    source: str


@dataclass(frozen=True)
class Picture:
    """`draw` returns a matplotlib figure, or None. LaTeX has only the pictures with a `diagram`, for tikz-cd."""

    caption: Paragraph
    draw: Callable[[], Any]
    diagram: Any = None


@dataclass(frozen=True)
class Claim:
    """A statement, with its proof or whatever else decided it."""

    id: str
    title: str
    verdict: str
    statement: Sequence["Block"]
    argument: Sequence["Block"]
    limitation: bool = False


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence["Block"]
    on_paper: bool = True


Block = Paragraph | Formula | Items | Fold | Table | Code | Picture | Claim | Section


@dataclass(frozen=True)
class Document:
    name: str
    title: str
    blocks: Sequence[Block]


def say(template: str, *values: Inline | list[Inline]) -> Paragraph:
    """The values stand for each {} in turn. A user's words belong among the values, never in the template."""
    first, *rest = template.split("{}")
    parts: list[Inline] = [first]
    for value, words in zip(values, rest, strict=True):
        parts += [*(value if isinstance(value, list) else [value]), words]
    return Paragraph([part for part in parts if part != ""])


def series(values: Sequence[Inline]) -> list[Inline]:
    """a, b and c."""
    return joined([[value] for value in values[:-1]], ", ") + [" and "] * (len(values) > 1) + list(values[-1:])


def joined(groups: Sequence[Sequence[Inline]], joint: str) -> list[Inline]:
    return [part for group in groups for part in (joint, *group)][1:]


def sentence(words: str) -> str:
    """With a capital and a full stop, unless it begins with a claim's id or a formula."""
    plain = words.split(" ")[0].isalpha() and (len(words.split(" ")[0]) > 1 or words.startswith("a "))
    return (words[0].upper() + words[1:] if plain else words).rstrip(".") + "."
