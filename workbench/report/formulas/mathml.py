"""Display terms in MathML Core, which browsers lay out by themselves."""

from html import escape

from workbench.report.formulas.breaking import Breaker, Piece
from workbench.report.formulas.nodes import GLYPHS, Display
from workbench.report.formulas.typesetting import GREEK, Typesetter

WIDE, NARROW = 70, 33  # digits to a line, on a desk and on a phone
_SPACES = {"thin": "0.17em", "space": "0.4em", ";": "0.8em"}
_ORDINARY = ("...", "oo", "R", "Z", "pi", "Gamma", "T", "1", "*", "up", "down", "hyp1f1", "hyp2f1", "!", "/")


class MathML(Typesetter):
    def row(self, *parts: str) -> str:
        return f"<mrow>{''.join(parts)}</mrow>"

    def sign(self, key: str) -> str:
        letter = escape(GLYPHS[key][2]) if key else ""
        if key in _SPACES:
            return f"<mtext>{letter}</mtext>" * bool(letter) + f'<mspace width="{_SPACES[key]}"></mspace>'
        if key == "'":
            return f'<mtext class="prime">{letter}</mtext>'
        if key in _ORDINARY:
            return f"<mi>{letter}</mi>" if key == "pi" else f"<mtext>{letter}</mtext>"
        if key in ("sum", "prod", "integral"):
            return f'<mo form="prefix" lspace="0.1em" rspace="0">{letter}</mo>'
        return f'<mo form="{"prefix" if key == "neg" else "infix"}">{letter}</mo>' if key else ""

    def small(self, term: Display) -> str:
        """Scripts are set tight, as TeX does."""
        return super().small(term).replace('<mo form="infix">', '<mo form="infix" lspace="0.04em" rspace="0.04em">')

    def fenced(self, left: str, inner: str, right: str, tall: bool) -> str:
        return self.row(_bracket(left, "prefix", tall), inner, _bracket(right, "postfix", tall))

    def lone(self, bracket: str, tall: bool) -> str:
        height, depth = (1.35, 0.85) if tall else (0.85, 0.35)
        strut = f'<mpadded width="0" height="{height}em" depth="{depth}em"><mi></mi></mpadded>'
        return self.row(_bracket(bracket, "prefix" if bracket in "([{⌊" else "postfix", True), strut)

    def scripts(self, base: str, below: str = "", above: str = "", limits: bool = False) -> str:
        words = ("under", "over") if limits else ("sub", "sup")
        tag = "m" + words[0] * bool(below) + words[1] * bool(above)
        scripts = "".join(self.row(part) for part in (below, above) if part)
        return f"<{tag}>{base}{scripts}</{tag}>" if scripts else base

    def token(self, kind: str, text: str) -> str:
        if kind == "name" and (text in GREEK or len(text) == 1):
            upright = ' mathvariant="normal"' * (text in GREEK and not text.islower())
            return f"<mi{upright}>{escape(GREEK.get(text, text))}</mi>"
        return f"<mn>{text}</mn>" if kind == "number" else f"<mtext>{escape(text)}</mtext>"

    def wrap(self, kind: str, *parts: str) -> str:
        inner = "".join(map(self.row, parts))
        if kind == "binomial":
            return self.fenced("(", f'<mfrac linethickness="0">{inner}</mfrac>', ")", True)
        if kind == "bar":
            return f'<mover accent="true">{inner}<mo stretchy="false">¯</mo></mover>'
        return f"<mfrac>{inner}</mfrac>" if kind == "frac" else f"<msqrt>{inner}</msqrt>"

    def grid(self, rows: list[list[str]], left: str, right: str) -> str:
        cells = "".join(f"<mtr>{''.join(f'<mtd>{cell}</mtd>' for cell in row)}</mtr>" for row in rows)
        return self.fenced(left, f"<mtable>{cells}</mtable>", right, True)


def _bracket(bracket: str, form: str, stretchy: bool) -> str:
    return f'<mo form="{form}" stretchy="{str(stretchy).lower()}">{bracket}</mo>' if bracket else ""


MATHML = MathML()


def _flow(pieces: list[Piece], style: str) -> str:
    """The browser breaks lines between the pieces."""
    return "<wbr>".join(f"<math{style}>{piece.source}</math>" for piece in pieces)


def mathml_inline(term: Display) -> str:
    return _flow(Breaker(MATHML, NARROW)(term), "")


def mathml_display(term: Display) -> str:
    """Where a phone needs smaller pieces, there are two layouts, and the style sheet shows one."""
    wide = Breaker(MATHML, WIDE).lines(term, WIDE)
    if len(wide) == 1 and sum(piece.width for piece in wide[0]) <= NARROW:
        return _lines("formula", wide)
    return _lines("formula wide", wide) + _lines("formula narrow", Breaker(MATHML, NARROW).lines(term, NARROW + 3))


def _lines(classes: str, lines: list[list[Piece]]) -> str:
    flows = (_flow(line, ' displaystyle="true"') for line in lines)
    return f'<div class="{classes}">{"<br>".join(flows)}</div>'
