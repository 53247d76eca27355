"""A document as one HTML page, with no script and no request to anywhere."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path
from urllib.parse import quote

from workbench.report import document as d
from workbench.report.formulas.mathml import mathml_display, mathml_inline
from workbench.report.meanings import MARKS
from workbench.report.writers.fonts import font_face
from workbench.report.writers.plain import plain

MARK = '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta name="generator" content="Conjugate Workbench">\n'
_POLICY = "default-src 'none'; img-src data:; font-src data:; style-src 'unsafe-inline'"


def page(title: str, body: str) -> str:
    """`title` is text, and `body` is HTML."""
    style = (font_face(body) if "<math" in body else "") + Path(__file__).with_name("page.css").read_text("utf-8")
    return (
        f'{MARK}<meta charset="utf-8">\n<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n<link rel="icon" href="data:,">\n'
        f"<title>{escape(title)}</title>\n<style>\n{style}</style>\n</head>\n<body>\n{body}\n</body>\n</html>\n"
    )


def page_name(model: str) -> str:
    """A model named `index` must not take the place of the index."""
    return model + "_" * (model.rstrip("_").lower() == "index") + ".html"


def html(document: d.Document, site: Mapping[str, str] | None = None) -> str:
    """`site` has the title of each model that has a page beside this one."""
    links = ['<a href="index.html">All models</a>'] * (site is not None)
    links += [f'<a href="#{quote(b.title)}">{escape(b.title)}</a>' for b in document.blocks if isinstance(b, d.Section)]
    title = document.title or document.name
    head = f'<div class="id">{escape(document.name)}</div>\n<h1>{escape(title)}</h1>'
    return page(title, f"{head}\n<nav>{''.join(links)}</nav>\n{Html(site or {}).blocks(document.blocks)}")


def badge(verdict: d.Verdict, words: str = "") -> str:
    kind, mark = ("limitation", "≠") if verdict.limitation else (verdict.word, MARKS.get(verdict.word, ""))
    words = words or verdict.word + ", no mistake" * verdict.limitation
    return f'<span class="verdict {escape(kind)}">{mark} {escape(words)}</span>'


class Html:
    """Writes blocks. If they are `about` a model on another page, their links to claims lead there."""

    def __init__(self, site: Mapping[str, str], about: str = "") -> None:
        self.site, self.address = site, quote(page_name(about)) if about else ""

    def inline(self, parts: Iterable[d.Inline]) -> str:
        return "".join(map(self._part, parts))

    def _part(self, part: d.Inline) -> str:
        match part:
            case str():
                return escape(part)
            case d.Reference(claim, True, words):
                return f'<b id="{escape(claim)}">{escape(words or claim)}</b>'
            case d.Reference(claim, _, words):
                small = "" if words else ' class="id"'
                return f'<a{small} href="{self.address}#{quote(claim)}">{escape(words or claim)}</a>'
            case d.OtherModel(name) if name in self.site:
                return f'<a href="{quote(page_name(name))}">{escape(self.site[name] or name)}</a>'
            case d.OtherModel(name):
                return f'<span class="id">{escape(name)}</span>'
            case d.Aside(words):
                return f'<span class="aside">[{escape(words)}]</span>'
            case d.Verdict():
                return badge(part)
        return mathml_inline(part)

    def blocks(self, items: Sequence[d.Block]) -> str:
        return "\n".join(map(self._block, items))

    def _block(self, block: d.Block) -> str:
        match block:
            case d.Paragraph(parts):
                return f"<p>{self.inline(parts)}</p>"
            case d.Formula(term):
                return mathml_display(term)
            case d.Items(items, numbered):
                tag = "ol" if numbered else "ul"
                return f"<{tag}>{''.join(f'<li>{self.blocks(item)}</li>' for item in items)}</{tag}>"
            case d.Fold(summary, inner):
                return f"<details><summary>{self.inline(summary.parts)}</summary>\n{self.blocks(inner)}</details>"
            case d.Table(head, rows):
                return self._table(head, rows)
            case d.Code(source):
                return f"<pre>{escape(source)}</pre>"
            case d.Picture():
                return self._figure(block)
            case d.Claim():
                return self._claim(block)
        title = escape(block.title)
        return f'<section id="{title}"><h2>{title}</h2>\n{self.blocks(block.blocks)}</section>'

    def _claim(self, claim: d.Claim) -> str:
        verdict, kind = d.Verdict(claim.verdict, claim.limitation), "limitation" if claim.limitation else claim.verdict
        small = f'<span class="id">{escape(claim.id)}</span>' * (claim.id != claim.title)
        heading = f"<h3>{escape(claim.title)} {badge(verdict)} {small}</h3>"
        stated = f'<div class="statement">{heading}\n{self.blocks(claim.statement)}</div>'
        opening = f'<article class="claim {escape(kind)}" id="{escape(claim.id)}">'
        return f"{opening}{stated}\n{self.blocks(claim.argument)}</article>"

    def _table(self, head: Sequence[str], rows: Sequence[Sequence[d.Paragraph]]) -> str:
        def cell(paragraph: d.Paragraph) -> str:
            words = all(isinstance(part, str | d.Verdict) for part in paragraph.parts)
            return f"<td{' class=lean' * words}>{self.inline(paragraph.parts)}</td>"

        lines = ["".join(f"<th>{escape(name)}</th>" for name in head), *("".join(map(cell, row)) for row in rows)]
        return "<table>" + "\n".join(f"<tr>{line}</tr>" for line in lines if line) + "</table>"

    def _figure(self, picture: d.Picture) -> str:
        from workbench.report.figures.canvas import svg

        source = base64.b64encode(svg(picture.draw)).decode()
        if not source:
            return ""
        words = " ".join(plain([picture.caption]).split())
        image = f'<img src="data:image/svg+xml;base64,{source}" alt="{escape(words)}">'
        return f"<figure>{image}<figcaption>{self.inline(picture.caption.parts)}</figcaption></figure>"
