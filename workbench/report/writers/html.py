"""A document as one HTML page, with no script and no request to anywhere."""

import base64
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from urllib.parse import quote

from workbench.report import document as d
from workbench.report.formulas.mathml import mathml_display, mathml_inline
from workbench.report.formulas.text import text
from workbench.report.meanings import MARKS
from workbench.report.writers.fonts import font_face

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


def html(document: d.Document, in_site: bool = False) -> str:
    links = ['<a href="index.html">All models</a>'] * in_site
    links += [f'<a href="#{quote(b.title)}">{escape(b.title)}</a>' for b in document.blocks if isinstance(b, d.Section)]
    head = f'<div class="id">{escape(document.name)}</div>\n<h1>{escape(document.title or document.name)}</h1>'
    return page(document.name, f"{head}\n<nav>{''.join(links)}</nav>\n{blocks(document.blocks)}")


def badge(verdict: str, more: str = "") -> str:
    return f'<span class="verdict {escape(verdict)}">{MARKS.get(verdict, "")} {escape(more or verdict)}</span>'


def inline(parts: Iterable[d.Inline]) -> str:
    return "".join(map(_part, parts))


def _part(part: d.Inline) -> str:
    match part:
        case str():
            return escape(part)
        case d.Reference(claim, here):
            target = f'id="{escape(claim)}"' if here else f'href="#{quote(claim)}"'
            return f'<a class="id" {target}>{escape(claim)}</a>'
        case d.Verdict(word):
            return badge(word)
    return mathml_inline(part)


def blocks(items: Sequence[d.Block]) -> str:
    return "\n".join(map(_block, items))


def _block(block: d.Block) -> str:
    match block:
        case d.Paragraph(parts):
            return f"<p>{inline(parts)}</p>"
        case d.Formula(term):
            return mathml_display(term)
        case d.Items(items, numbered):
            tag = "ol" if numbered else "ul"
            return f"<{tag}>{''.join(f'<li>{blocks(item)}</li>' for item in items)}</{tag}>"
        case d.Fold(summary, inner):
            return f"<details><summary>{inline(summary.parts)}</summary>\n{blocks(inner)}</details>"
        case d.Table(head, rows):
            return _table(head, rows)
        case d.Code(source):
            return f"<pre>{escape(source)}</pre>"
        case d.Picture():
            return _figure(block)
        case d.Claim(claim, title, verdict, statement, argument):
            heading = (
                f'<h3>{escape(title)} {badge(verdict)} <span class="id">{escape(claim) * (claim != title)}</span></h3>'
            )
            stated = f'<div class="statement">{heading}\n{blocks(statement)}</div>'
            return (
                f'<article class="claim {escape(verdict)}" id="{escape(claim)}">{stated}\n{blocks(argument)}</article>'
            )
    return f'<section id="{escape(block.title)}"><h2>{escape(block.title)}</h2>\n{blocks(block.blocks)}</section>'


def _table(head: Sequence[str], rows: Sequence[Sequence[d.Paragraph]]) -> str:
    def cell(paragraph: d.Paragraph) -> str:
        words = all(isinstance(part, str | d.Verdict) for part in paragraph.parts)
        return f"<td{' class=lean' * words}>{inline(paragraph.parts)}</td>"

    lines = ["".join(f"<th>{escape(name)}</th>" for name in head), *("".join(map(cell, row)) for row in rows)]
    return "<table>" + "\n".join(f"<tr>{line}</tr>" for line in lines if line) + "</table>"


def _figure(picture: d.Picture) -> str:
    from workbench.report.figures.canvas import svg

    source = base64.b64encode(svg(picture.draw)).decode()
    if not source:
        return ""
    words = "".join(p if isinstance(p, str) else text(p) if isinstance(p, tuple) else "" for p in picture.caption.parts)
    image = f'<img src="data:image/svg+xml;base64,{source}" alt="{escape(words)}">'
    return f"<figure>{image}<figcaption>{inline(picture.caption.parts)}</figcaption></figure>"
