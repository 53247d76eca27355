"""A document in LaTeX: lemmas and proofs in amsmath, and diagrams in tikz-cd. Routine algebra is left out."""

from collections.abc import Iterable, Sequence

from workbench.report import document as d
from workbench.report.formulas.tex import ROOM, escaped, tex_inline, tex_lines
from workbench.report.joint.plate_layout import PlateDiagram
from workbench.report.joint.plate_tikz import tikz
from workbench.report.lessons.diagram_layout import Square

PREAMBLE = r"""\usepackage{amsmath, amssymb, amsthm, tikz-cd}
\newtheorem{lemma}{Lemma}
\newtheorem{claim}[lemma]{Claim}
"""
DEEPEST = 2  # of lists within lists


def latex(document: d.Document, fragment: bool = False) -> str:
    """A fragment has one section, and says in a comment what it needs of the preamble."""
    title, body = escaped(document.title or document.name), _Writer(fragment).blocks(document.blocks)
    if fragment:
        needs = "".join(f"%   {line}\n" for line in PREAMBLE.splitlines())
        body = f"\\section{{{title}}}\n\\begingroup\\sloppy\\allowdisplaybreaks\n\n{body}\n\n\\endgroup\n"
        return f"% The preamble needs:\n{needs}\n{body}"
    return (
        f"\\documentclass{{article}}\n\\usepackage[margin=3cm]{{geometry}}\n{PREAMBLE}\\sloppy\\allowdisplaybreaks\n"
        f"\\title{{{title}}}\n\\author{{}}\n\\date{{}}\n\\begin{{document}}\n\\maketitle\n\n{body}\n\n\\end{{document}}\n"
    )


def inline(parts: Iterable[d.Inline]) -> str:
    return "".join(map(_part, parts))


def _part(part: d.Inline) -> str:
    match part:
        case str():
            return escaped(part)
        case d.Reference(_, here, words) if words:
            return rf"\emph{{{escaped(words)}}}" if here else escaped(words)
        case d.Reference(name) | d.OtherModel(name):
            return rf"{{\footnotesize\texttt{{{escaped(name)}}}}}"
        case d.Aside(words):
            return rf"{{\footnotesize {escaped(f'[{words}]')}}}"
        case d.Verdict(word):
            return rf"\textsc{{{escaped(word)}}}"
    return f"${tex_inline(part)}$"


def _environment(name: str, body: str, options: str = "") -> str:
    return f"\\begin{{{name}}}{options}\n{body}\n\\end{{{name}}}"


def _row(head: Sequence[str], row: Sequence[d.Paragraph]) -> str:
    """A line that may break. Where there are several values, each has the name of its column."""
    first, *values = (inline(cell.parts) for cell in row)
    if values[1:] and head:
        values = [f"{escaped(column)}: {value}" for column, value in zip(head[1:], values, strict=True)]
    joint = r";\quad "
    return rf"\noindent {first} \dotfill\ {joint.join(values)}\par"


class _Writer:
    def __init__(self, fragment: bool, depth: int = 0) -> None:
        self.fragment, self.depth = fragment, depth

    def blocks(self, items: Sequence[d.Block]) -> str:
        """A formula stays in the paragraph around it."""
        source = ""
        for before, block in zip([None, *items], items, strict=False):
            joined = isinstance(block, d.Formula) or (isinstance(before, d.Formula) and isinstance(block, d.Paragraph))
            source += ("\n" if joined else "\n\n") + written if (written := self._block(block)) else ""
        return source.lstrip("\n")

    def _block(self, block: d.Block) -> str:
        match block:
            case d.Paragraph(parts):
                return inline(parts)
            case d.Formula(term):
                lines = tex_lines(term, ROOM + 16 * (not self.fragment) - 5 * self.depth)
                return _environment("multline*", " \\\\\n".join(lines)) if lines[1:] else f"\\[ {lines[0]} \\]"
            case d.Items(items, numbered):
                return self._items(items, numbered)
            case d.Fold(summary, summed_up=True):
                return inline(summary.parts)
            case d.Fold(summary, inner, algebra):
                return self._fold(summary, inner, algebra)
            case d.Table(head, rows):
                return "\\medskip\n" + "\n".join(_row(head, row) for row in rows) + "\n\\medskip"
            case d.Picture(caption, diagram=PlateDiagram() as plates):
                return _environment("center", f"{tikz(plates)}\\\\[1ex]\n{{\\small {inline(caption.parts)}}}")
            case d.Picture(diagram=square) if square:
                return _environment(
                    "center", f"{_diagram(square)}\\\\[1ex]\n{{\\small {inline(square.outcome.parts)}}}"
                )
            case d.Claim():
                return self._claim(block)
            case d.Section(title, inner, on_paper=True):
                return f"\\{'sub' * self.fragment}section{{{escaped(title)}}}\n\n{self.blocks(inner)}"
        return ""

    def _fold(self, summary: d.Paragraph, inner: Sequence[d.Block], algebra: bool) -> str:
        if algebra:  # a formula that was folded for its length is still a part of the argument
            return self.blocks(inner) if all(isinstance(block, d.Formula) for block in inner) else ""
        return f"{{\\small\\noindent\\emph{{{inline(summary.parts)}}}\n\n{self.blocks(inner)}\\par}}"

    def _items(self, items: Sequence[Sequence[d.Block]], numbered: bool) -> str:
        if self.depth > DEEPEST or (numbered and len(items) == 1):
            return "\n\n".join(map(self.blocks, items))
        inner = _Writer(self.fragment, self.depth + 1)
        body = "\n".join(f"\\item{'' if numbered else '[--]'} {inner.blocks(item)}" for item in items)
        return _environment("enumerate" if numbered else "itemize", body) if items else ""

    def _claim(self, claim: d.Claim) -> str:
        proved = claim.verdict == "proved"
        name = f"[{{{escaped(claim.title)}{'' if claim.verdict in ('proved', 'refuted') else ': not decided'}}}]"
        stated = _environment("lemma" if proved else "claim", self.blocks(claim.statement) or r"\leavevmode", name)
        argument = "\\leavevmode\n" + self.blocks(claim.argument)
        heading = {"proved": "", "refuted": "[Counterexample]", "bounded": "[Proof at small sizes]"}.get(claim.verdict)
        return f"{stated}\n\n" + (argument if heading is None else _environment("proof", argument, heading))


def _diagram(square: Square) -> str:
    def label(words: str) -> str:
        return rf"\text{{{escaped(words)}}}"

    width, height = (1 + max(place[axis] for place in square.places.values()) for axis in (0, 1))
    cells = [[""] * width for _ in range(height)]
    for name, (column, row) in square.places.items():
        fails = name == square.corner and square.verdict == "refuted"
        cells[row][column] = rf"\boxed{{{label(name)}}}" if fails else f"{{{label(name)}}}"
    for arrow, bend in square.bends():
        (column, row), (to_column, to_row) = square.places[arrow.source], square.places[arrow.target]
        way = "rl"[to_column < column] * abs(to_column - column) + "du"[to_row < row] * abs(to_row - row)
        swap = "'" * (column == 0 and to_row > row)
        cells[row][column] += rf' \arrow[{way}, "{{{label(arrow.label)}}}"{swap}{f", bend left={bend}" * bool(bend)}]'
    rows = " \\\\\n".join(" & ".join(row) for row in cells)
    return _environment("tikzcd", rows, "[column sep=6em, row sep=large]")
