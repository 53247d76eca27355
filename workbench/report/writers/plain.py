"""Claims and formulas as plain text for a terminal, and as Markdown with TeX for a notebook."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from workbench.report import document as d
from workbench.report.formulas.nodes import Display
from workbench.report.formulas.tex import tex_inline, tex_lines
from workbench.report.formulas.unicode import unicode
from workbench.report.meanings import MARKS
from workbench.report.stating import printable

WIDTH = 118
_KEPT_SPACE = "\N{NO-BREAK SPACE}"  # stands for the spaces of a short formula, so that it is not broken


def plain(blocks: Sequence[d.Block], indent: str = "", scripts: bool = True) -> str:
    return printable("\n".join(_Plain(scripts).lines(blocks, indent))).strip("\n")


def markdown(blocks: Sequence[d.Block]) -> str:
    return "\n".join(_Markdown().lines(blocks, ""))


def wrapped(words: str, first: str = "", later: str | None = None) -> list[str]:
    later = first + "  " if later is None else later
    lines = textwrap.wrap(
        words, WIDTH, initial_indent=first, subsequent_indent=later, break_long_words=False, break_on_hyphens=False
    )
    return [line.replace(_KEPT_SPACE, " ") for line in lines]


class _Plain:
    """Pictures are left out, and so is routine algebra."""

    step = "  "

    def __init__(self, scripts: bool = True) -> None:
        self.scripts = scripts

    def lines(self, blocks: Sequence[d.Block], indent: str) -> Iterator[str]:
        for block in blocks:
            match block:
                case d.Paragraph(parts):
                    yield from self.paragraph(self.inline(parts), indent)
                case d.Formula(term):
                    yield from self.formula(term, indent)
                case d.Items(items, numbered):
                    for number, item in enumerate(items, 1):
                        mark = f"{number}. " if numbered else "- "
                        first, *rest = list(self.lines(item, indent + " " * len(mark))) or [""]
                        yield from (indent + mark + first.lstrip(), *rest)
                case d.Fold():
                    yield from self.fold(block, indent)
                case d.Table(head, rows):
                    yield from self.table(head, [[self.inline(cell.parts) for cell in row] for row in rows], indent)
                case d.Code(source):
                    yield from self.code(source)
                case d.Claim(claim, title, verdict, statement, argument):
                    name = d.say("{} ({})", title, d.Reference(claim)).parts if title != claim else [d.Reference(claim)]
                    yield from self.heading([*name, ": ", d.Verdict(verdict)])
                    yield from self.lines([*statement, *argument], indent + self.step)
                case d.Section(title, inner):
                    yield from (*self.heading([title]), *self.lines(inner, indent + self.step))

    def inline(self, parts: Iterable[d.Inline]) -> str:
        return "".join(map(self.part, parts))

    def part(self, part: d.Inline) -> str:
        match part:
            case str():
                return part
            case d.Reference(claim, _, words):
                return words or claim
            case d.Verdict(words) | d.OtherModel(words):
                return words
            case d.Aside(words):
                return f"[{words}]"
        formula = unicode(part)
        return formula.replace(" ", _KEPT_SPACE) if len(formula) < WIDTH // 3 else formula

    def paragraph(self, words: str, indent: str) -> list[str]:
        return wrapped(words, indent, indent)

    def formula(self, term: Display, indent: str) -> list[str]:
        return wrapped(unicode(term), indent + "  ", indent + "      ")

    def fold(self, fold: d.Fold, indent: str) -> Iterator[str]:
        if not fold.algebra:
            yield from self.lines([fold.summary], indent)
        if fold.summed_up:
            return
        if not fold.algebra or all(isinstance(block, d.Formula | d.Code) for block in fold.blocks):
            yield from self.lines(fold.blocks, indent + self.step)

    def table(self, head: Sequence[str], rows: list[list[str]], indent: str) -> list[str]:
        rows = [list(head), *rows] if head else rows
        widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)]
        starts = [indent + "".join(map(str.ljust, row[:-1], widths)).replace(_KEPT_SPACE, " ") for row in rows]
        lines = (wrapped(row[-1], start, " " * len(start)) or [start] for start, row in zip(starts, rows, strict=True))
        return [line.rstrip() for group in lines for line in group]

    def code(self, source: str) -> list[str]:
        return ["", source, ""] if self.scripts else []

    def heading(self, parts: list[d.Inline]) -> list[str]:
        return ["", self.inline(parts)]


class _Markdown(_Plain):
    step = ""

    def part(self, part: d.Inline) -> str:
        if isinstance(part, tuple):
            return f"${tex_inline(part)}$".replace("|", r"\vert ").replace(r" \allowbreak", "")
        if isinstance(part, d.Reference) and not part.words and "`" not in part.claim:
            return f"`{part.claim}`"
        if isinstance(part, d.Verdict):
            return f"**{MARKS.get(part.word, '')} {part.word}**"
        return re.sub(r"[\\`*_\[\]<>&#|~$\n]", _entity, super().part(part))

    def paragraph(self, words: str, indent: str) -> list[str]:
        return [indent + words, ""]

    def formula(self, term: Display, indent: str) -> list[str]:
        lines = tex_lines(term, 90)
        source = r"\begin{aligned} & " + r" \\ & \quad ".join(lines) + r" \end{aligned}" if lines[1:] else lines[0]
        return [f"{indent}$${source}$$", ""]

    def fold(self, fold: d.Fold, indent: str) -> Iterator[str]:
        yield from (f"{indent}<details><summary>{self.inline(fold.summary.parts)}</summary>", "")
        yield from (*self.lines(fold.blocks, indent), f"{indent}</details>", "")

    def table(self, head: Sequence[str], rows: list[list[str]], indent: str) -> list[str]:
        lines = (head or [""] * len(rows[0]), ["---"] * len(rows[0]), *rows)
        return [*(f"{indent}| {' | '.join(row)} |" for row in lines), ""]

    def code(self, source: str) -> list[str]:
        fence = "`" * max(3, 1 + max(map(len, re.findall("`+", source)), default=0))
        return [f"{fence}python", source, fence, ""]

    def heading(self, parts: list[d.Inline]) -> list[str]:
        return [f"#### {self.inline(parts)}", ""]


def _entity(found: re.Match[str]) -> str:
    """Neither Markdown nor MathJax acts on these. A dollar sign is kept from its partner by an element."""
    return {"$": "<span>&#36;</span>", "\n": " "}.get(found[0], f"&#{ord(found[0])};")
