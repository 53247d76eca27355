"""The index of a folder of pages: an introduction, a legend, and the models grouped by what they are models of."""

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from pathlib import Path
from urllib.parse import quote

from workbench.report.document import Paragraph, Reference, Verdict
from workbench.report.lessons.setting import about
from workbench.report.meanings import LEGEND
from workbench.report.standing import answer, limitations, mistakes, undecided
from workbench.report.writers.html import MARK, Html, badge, page
from workbench.syntax.kinds import SYSTEMS
from workbench.theory.obligations import Report

_JOINT, _OTHERS = "Mixtures and hierarchical models", "Other spaces"
_INTRODUCTION = (
    "Each page takes one probability model, and proves or refutes what is claimed of it, for every size at once. A "
    "model is projective if its laws at all sizes are marginals of one another, so that they describe one infinite "
    "object, such as a random measure. A prior is conjugate if the posterior stays in its family, so that learning "
    "from data only changes its hyperparameters. A page gives the answer, the model, the formulas to use, and "
    "the proofs."
)
_STANDINGS = {  # the badge of a card, and what it means
    "holds": (Verdict("proved"), "every claim is proved."),
    "limitation": (Verdict("refuted", True), "the model is right, but lacks a property that some models have."),
    "not decided": (Verdict("unknown"), "for some claim, neither a proof nor a counterexample was found."),
    "fails": (Verdict("refuted"), "a claim is false. The page has a counterexample, and a repair if one was found."),
}


@dataclass(frozen=True)
class Card:
    """What the index says of one model."""

    name: str
    title: str
    subject: str
    standing: str
    paragraphs: list[Paragraph]

    @classmethod
    def of(cls, report: Report) -> "Card":
        title, _, more = report.title.partition("\n\n")
        subject = _JOINT if report.spec.is_joint else SYSTEMS[report.spec.system].subject or _OTHERS
        found = {"fails": mistakes(report), "not decided": undecided(report), "limitation": limitations(report)}
        standing = next((words for words, claims in found.items() if claims), "holds")
        flaws = [each for each in answer(report) if any(isinstance(part, Reference) for part in each.parts)]
        paragraphs = [*about(more, report.spec)[:1], *flaws[:1]]
        return cls(report.name, title.removesuffix(".") or report.name, subject, standing, paragraphs)


def is_foreign(path: Path) -> bool:
    """Whether something stands there that is no page of the workbench's."""
    return path.exists() and not (path.is_file() and path.read_bytes().startswith(MARK.encode()))


def index(cards: list[Card]) -> str:
    titles = {card.name: card.title for card in cards}
    subjects = dict.fromkeys([*(system.subject for system in SYSTEMS.values() if system.subject), _JOINT, _OTHERS])
    groups = {subject: own for subject in subjects if (own := [card for card in cards if card.subject == subject])}
    legend = "".join(f"<li>{_badge(standing)} {escape(words)}</li>" for standing, (_, words) in _STANDINGS.items())
    contents = "".join(f'<li><a href="#{quote(s)}">{escape(s)}</a> ({len(own)})</li>' for s, own in groups.items())
    parts = [
        f"<h1>Models</h1>\n<p>{_INTRODUCTION}</p>",
        f'<ul class="legend">{legend}</ul>',
        f"<p>{escape(LEGEND)}</p>",
    ]
    parts.append(f"<h2>Contents</h2>\n<ul>{contents}</ul>")
    for subject, own in groups.items():
        own.sort(key=lambda card: (card.standing == "fails", card.title.lower()))
        shown = "".join(_card(card, titles) for card in own)
        parts.append(f'<h2 id="{escape(subject)}">{escape(subject)}</h2>\n<div class="cards">{shown}</div>')
    return page("Models", "\n".join(parts))


def _badge(standing: str) -> str:
    return badge(_STANDINGS[standing][0], standing)


def _card(card: Card, titles: Mapping[str, str]) -> str:
    writer = Html(titles, about=card.name)
    heading = f'<h3><a href="{writer.address}">{escape(card.title)}</a> {_badge(card.standing)}</h3>'
    return f'<div>{heading}\n{writer.blocks(card.paragraphs)}<div class="id">{escape(card.name)}</div></div>\n'
