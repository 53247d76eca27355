"""Long formulas in pieces, between which a line may break."""

from functools import cache
from typing import NamedTuple

from workbench.report.formulas.display import ATOM, PRODUCT, RELATION, call, listed
from workbench.report.formulas.typesetting import (
    GREEK,
    Typesetter,
    basic,
    brackets_of,
    comma_of,
    is_tagged,
    is_tall,
    joint,
    letters,
    needs_fence,
)
from workbench.syntax import terms as t
from workbench.syntax.terms import Term

SCRIPT = 0.75


class Piece(NamedTuple):
    source: str
    width: float  # in digits
    joint: str = ""  # a sign that is needed only if the piece begins a line


@cache
def width(term: Term) -> float:
    """An estimate, in the widths of a digit, that errs on the wide side."""
    term = basic(term)
    op, parts = term[0], [width(part) for part in t.children(term)]
    if op == "name":
        stem, digits = letters(term[1])
        return len(digits) + (1.3 if stem in GREEK or len(stem) == 1 else 1.1 * len(stem))
    if op in ("num", "word", "decimal"):
        return len(str(term[1])) * (1.1 if op == "word" else 1) + 3 * (op == "decimal" and "e" in term[1])
    if op in ("pow", "sub", "sup"):
        fenced = needs_fence(term[1], ATOM) or (op == "pow" and is_tagged(basic(term[1])))
        return parts[0] + 1.6 * fenced + SCRIPT * sum(map(_flat, term[2:])) + (op == "sup")
    if op == "big":
        limits = max(_flat(term[2]) + _flat(term[3] or t.ONE) + 1, _flat(term[4] or t.ONE))
        return max(3.2, SCRIPT * limits) + _factor(term[5]) + (3 + parts[0]) * (term[1] == "integral") + 0.5
    if op in ("mul", "neg"):
        return sum(map(_factor, term[1:])) + 0.4 * len(parts) + 1.3 * (op == "neg")
    if op in ("frac", "binomial", "rows"):
        return max(parts) + (0.6 if op == "frac" else 5)
    if op == "cases":
        return max(parts[0], parts[2]) + max(parts[1] + 3, 10) + 5
    gap = {"add": 2.5, "rel": 2.8, "list": 2.5 if comma_of(term[3:]) == ";" else 1} if op != "glyph" else {}
    around = {"call": 2, "list": 2 * bool(term[1]), "root": 2.2, "glyph": 2, "factorial": 2.2}.get(op, 0)
    return sum(parts) + gap.get(op, 1.2) * max(len(parts) - 1 - (op == "call"), 0) + around


def _factor(term: Term) -> float:
    return width(term) + (2.6 if is_tall(term) else 1.6) * needs_fence(term, PRODUCT)


def _flat(term: Term) -> float:
    """In a script, fractions lie on one line."""
    return width(term) + sum(min(map(width, part[1:])) + 2 for part in t.walk(term) if part[0] == "frac")


class Breaker:
    """Calling it gives pieces no wider than `room`, as far as the formula can be taken apart."""

    def __init__(self, typesetter: Typesetter, room: float) -> None:
        self.set, self.room = typesetter, room

    def __call__(self, term: Term, least: int = RELATION, last: bool = True) -> list[Piece]:
        term = basic(term)
        apart = getattr(self, f"_{term[0]}", None)
        if width(term) + 5 <= self.room or apart is None:
            return [Piece(self.set(term, least, last), width(term) + 2 * needs_fence(term, least, last))]
        pieces = apart(*term[1:])
        return self._fenced("(", pieces, ")", term) if needs_fence(term, least, last) else pieces

    def lines(self, term: Term, room: float) -> list[list[Piece]]:
        """The pieces in lines. Where a product is broken, the next line begins with a sign of multiplication."""
        lines: list[list[Piece]] = []
        for piece in self(term):
            if lines and sum(before.width for before in lines[-1]) + piece.width <= room:
                lines[-1].append(piece)
            else:
                signed = self.set.row(self.set.sign(piece.joint), piece.source)
                lines.append([Piece(signed, piece.width + 2.5) if piece.joint else piece])
        return lines

    def _after(self, source: str, extra: float, pieces: list[Piece]) -> list[Piece]:
        return self._glued(Piece(source, extra), pieces[0]) + pieces[1:]

    def _before(self, pieces: list[Piece], source: str, extra: float) -> list[Piece]:
        return pieces[:-1] + self._glued(pieces[-1], Piece(source, extra))

    def _glued(self, left: Piece, right: Piece) -> list[Piece]:
        if left.width + right.width > self.room:
            return [left, right]
        return [Piece(self.set.row(left.source, right.source), left.width + right.width, left.joint)]

    def _fenced(self, left: str, pieces: list[Piece], right: str, term: Term) -> list[Piece]:
        tall = is_tall(term)
        return self._before(self._after(self.set.lone(left, tall), 1.5, pieces), self.set.lone(right, tall), 1.5)

    def _signed(self, sign: str, pieces: list[Piece]) -> list[Piece]:
        return self._after(self.set.sign(sign), 2.8, pieces)

    def _rel(self, first: Term, *chain: Term | str) -> list[Piece]:
        pairs = zip(chain[::2], chain[1::2], strict=True)
        return self(first) + [piece for sign, side in pairs for piece in self._signed(sign, self(side))]  # type: ignore[arg-type]

    def _given(self, left: Term, right: Term) -> list[Piece]:
        return self._rel(left, "given", right)

    def _add(self, first: Term, *rest: Term) -> list[Piece]:
        signed = (self._signed("-", self(p[1], PRODUCT)) if p[0] == "neg" else self._signed("+", self(p)) for p in rest)
        return self(first) + [piece for pieces in signed for piece in pieces]

    def _neg(self, part: Term) -> list[Piece]:
        return self._signed("neg", self(part, PRODUCT))

    def _mul(self, *factors: Term) -> list[Piece]:
        pieces = self(factors[0], PRODUCT, len(factors) == 1)
        for k, factor in enumerate(factors[1:], 1):
            sign = joint(factors[k - 1], factor)
            first, *rest = self._after(self.set.sign(sign), 0.5, self(factor, PRODUCT, k == len(factors) - 1))
            pieces += [first._replace(joint="" if sign == "dot" else "times"), *rest]
        return pieces

    def _frac(self, top: Term, bottom: Term) -> list[Piece]:
        return self._mul(
            *(t.factors(top) if top != t.ONE else ()),
            ("inverse", listed(bottom, brackets="[]") if bottom[0] != "name" else bottom),
        )

    def _root(self, part: Term) -> list[Piece]:
        return self._pow(listed(part, brackets="()"), ("frac", t.ONE, t.num(2)))

    def _pow(self, base: Term, exponent: Term) -> list[Piece]:
        if SCRIPT * _flat(exponent) + 6 > self.room:
            return self(call("exp", exponent if base == ("word", "e") else ("mul", exponent, call("log", base))))
        if width(base) + 5 <= self.room and width(("pow", base, exponent)) <= self.room:
            return [Piece(self.set(("pow", base, exponent)), width(("pow", base, exponent)))]
        _, left, right, *items = base if base[0] == "list" and base[1] else listed(base, brackets="()")
        closing = self.set.scripts(self.set.lone(right, is_tall(base)), above=self.set.small(exponent))
        opened = self._after(self.set.lone(left, is_tall(base)), 1.5, self(listed(*items)))
        return self._before(opened, closing, 1.5 + SCRIPT * _flat(exponent))

    def _call(self, function: Term, *arguments: Term) -> list[Piece]:
        return self._after(self.set(function), width(function), self._list(*brackets_of(function), *arguments))

    def _list(self, left: str, right: str, *items: Term) -> list[Piece]:
        comma = self.set.sign(comma_of(items))
        pieces = [piece for item in items[:-1] for piece in self._before(self(item), comma, 2)] + self(items[-1])
        return self._fenced(left, pieces, right, listed(*items)) if left else pieces

    def _phrase(self, first: Term, *rest: Term) -> list[Piece]:
        return self._rel(first, *(piece for part in rest for piece in ("space", part)))

    def _cases(self, then: Term, condition: Term, otherwise: Term) -> list[Piece]:
        return self._list(
            "(", ")", ("phrase", then, ("word", "if"), condition), ("phrase", ("word", "else"), otherwise)
        )

    def _big(self, op: str, variable: Term, low: Term | None, high: Term | None, body: Term) -> list[Piece]:
        head = self.set.head(op, variable, low, high), width(("big", op, variable, low, high, t.ONE))
        fence = op == "prod" and basic(body)[0] in ("mul", "frac") and width(body) + 5 > self.room
        pieces = self._after(*head, self._list("[", "]", body) if fence else self(body, PRODUCT))
        return (
            self._before(pieces, self.set.differential(variable), 2 + width(variable)) if op == "integral" else pieces
        )

    def _num(self, top: int, _: int) -> list[Piece]:
        digits = str(top)
        return [Piece(self.set.token("number", digits[k : k + 12]), 12) for k in range(0, len(digits), 12)]
