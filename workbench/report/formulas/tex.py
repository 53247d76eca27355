"""Display terms in LaTeX, with amsmath and amssymb."""

import unicodedata

from workbench.report.formulas.breaking import Breaker
from workbench.report.formulas.nodes import GLYPHS, Display
from workbench.report.formulas.typesetting import GREEK, Typesetter

ROOM = 62  # digits to a line: a page of the article class has 69
_SPECIAL = {letter: "\\" + letter for letter in "&%#"} | {
    "$": r"\ensuremath{\$}",
    "_": r"\_", "{": r"\ensuremath{\{}", "}": r"\ensuremath{\}}", "\\": r"\ensuremath{\backslash}",
    "^": r"\^{}", "~": r"\~{}", "<": r"\ensuremath{<}", ">": r"\ensuremath{>}", "|": r"\ensuremath{|}", '"': "''",
    "[": "{[}", "]": "{]}", "`": "{`}", "–": "--", "—": "---", "−": r"\ensuremath{-}", "’": "'", "‘": "{`}",
    "“": "``", "”": "''", "ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}", "æ": r"\ae{}",
}  # fmt: skip
_SPECIAL |= {letter: rf"\ensuremath{{\{name}}}" for name, letter in GREEK.items()}
_SPECIAL |= {sign: rf"\ensuremath{{{code}}}" for _, code, sign in GLYPHS.values() if len(sign) == 1 and sign > "~"}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)
_BRACKETS = {"{": r"\{", "}": r"\}", "⌊": r"\lfloor ", "⌋": r"\rfloor ", "": "."}


def escaped(text: str) -> str:
    """Text that pdflatex prints and does not obey. A letter that its fonts lack is given by its code point."""
    return "".join(map(_letter, text))


def _letter(letter: str) -> str:
    if letter in _SPECIAL or letter.isspace() or not letter.isprintable():
        return _SPECIAL.get(letter, " ")
    base, *marks = list(unicodedata.normalize("NFD", letter))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    return letter if letter.isascii() else f"{{[}}U+{ord(letter):04X}{{]}}"


class Tex(Typesetter):
    def row(self, *parts: str) -> str:
        return " ".join(filter(None, parts))

    def sign(self, key: str) -> str:
        return GLYPHS[key][1] if key else ""

    def fenced(self, left: str, inner: str, right: str, tall: bool) -> str:
        left, right = (_BRACKETS.get(bracket, bracket) for bracket in (left, right))
        return rf"\mathopen{{}}\left{left} {inner} \right{right}" if tall else f"{{{left}{inner}{right}}}"

    def lone(self, bracket: str, tall: bool) -> str:
        return rf"\{'bigg' if tall else 'big'}{'l' if bracket in '([{⌊' else 'r'}{_BRACKETS.get(bracket, bracket)}"

    def scripts(self, base: str, below: str = "", above: str = "", limits: bool = False) -> str:
        if not base.lstrip("\\").isalnum():
            base = rf"\mathop{{{base}}}" if limits else f"{{{base}}}"
        return base + f"_{{{below}}}" * bool(below) + f"^{{{above}}}" * bool(above)

    def token(self, kind: str, text: str) -> str:
        if kind == "number" or (kind == "name" and len(text) == 1 and text.isascii() and text.isalpha()):
            return text
        if kind == "name" and text in GREEK:
            return "\\" + text
        plain = text.isascii() and text.isalnum()
        return rf"\math{'it' if kind == 'name' else 'rm'}{{{text}}}" if plain else rf"\text{{{escaped(text)}}}"

    def wrap(self, kind: str, *parts: str) -> str:
        return "\\" + {"root": "sqrt", "binomial": "binom"}.get(kind, kind) + "".join(f"{{{part}}}" for part in parts)

    def grid(self, rows: list[list[str]], left: str, right: str) -> str:
        name = "pmatrix" if right else "cases"
        return rf"\begin{{{name}}} " + r" \\ ".join(" & ".join(row) for row in rows) + rf" \end{{{name}}}"


TEX = Tex()


def tex_lines(term: Display, room: float = ROOM) -> list[str]:
    """A formula, broken so that each line fits."""
    lines = Breaker(TEX, room - 4).lines(term, room - 2)
    return [TEX.row("{}" * bool(number), *(piece.source for piece in line)) for number, line in enumerate(lines)]


def tex_inline(term: Display) -> str:
    return r" \allowbreak ".join(piece.source for piece in Breaker(TEX, 24)(term))
