"""The index of a folder of pages. Models on one system stand together, the right beside the wrong."""

from collections import Counter
from dataclasses import dataclass
from html import escape
from itertools import groupby
from pathlib import Path
from urllib.parse import quote

from workbench.report.grounds import label
from workbench.report.writers.html import MARK, badge, page
from workbench.syntax.kinds import system_of
from workbench.theory.obligations import Report


@dataclass(frozen=True)
class Card:
    """What the index says of one model."""

    name: str
    title: str
    system: str  # "" if it has none
    verdicts: dict[str, str]
    tally: Counter[tuple[str, str]]  # of each verdict with its label, which marks what is cited

    @classmethod
    def of(cls, report: Report) -> "Card":
        title = report.title.partition("\n\n")[0]
        system, tally = (
            report.spec.system * system_of(report.spec).indexed,
            Counter((o.verdict, label(o)) for o in report),
        )
        return cls(report.name, title, system, {o.id: o.verdict for o in report}, tally)


def page_name(model: str) -> str:
    """A model named `index` must not take the place of the index."""
    return model + "_" * (model.rstrip("_").lower() == "index") + ".html"


def is_foreign(path: Path) -> bool:
    """Whether something stands there that is no page of the workbench's."""
    return path.exists() and not (path.is_file() and path.read_bytes().startswith(MARK.encode()))


def index(cards: list[Card]) -> str:
    parts = ["<h1>Models</h1>"]
    for system, group in groupby(sorted(cards, key=lambda card: (card.system, card.name)), lambda card: card.system):
        heading = f"On {system}" if system else "Without an index system"
        parts.append(f'<h2>{escape(heading)}</h2>\n<div class="cards">{"".join(map(_card, group))}</div>')
    return page("Models", "\n".join(parts))


def _card(card: Card) -> str:
    link = quote(page_name(card.name))
    tally = " ".join(badge(verdict, f"{count} {words}") for (verdict, words), count in card.tally.items())
    failures = ", ".join(
        f'<a class="id" href="{link}#{quote(claim)}">{escape(claim)}</a>'
        for claim, verdict in card.verdicts.items()
        if verdict == "refuted"
    )
    refuted = f"<p>Refuted: {failures}</p>" * bool(failures)
    heading = f'<h3><a href="{link}">{escape(card.name)}</a></h3>'
    return f"<div>{heading}<p>{escape(card.title)}</p><p>{tally}</p>{refuted}</div>\n"
