"""Long formulas in pieces, between which a line may break."""

from functools import cache
from typing import NamedTuple

from workbench.report.formulas import nodes
from workbench.report.formulas.nodes import (
    ATOM,
    PRODUCT,
    RELATION,
    Display,
    big,
    call,
    listed,
    node,
    phrase,
    word,
)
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
    signed_summand,
)
from workbench.syntax import terms as t

SCRIPT = 0.75  # the scale of a subscript or an exponent
_GAPS = {"add": 2.5, "rel": 2.8}  # the width between two parts of a node
_AROUND = {"call": 2, "root": 2.2, "factorial": 2.2}  # the width that a node adds to its parts


class Piece(NamedTuple):
    source: str
    width: float  # in digits
    joint: str = ""  # a sign that is needed only if the piece begins a line


@cache
def width(term: Display) -> float:
    """An estimate, in the widths of a digit, that errs on the wide side."""
    term = basic(term)
    kind, children = nodes.tag(term), nodes.children(term)
    parts = list(map(width, children))
    match term:
        case ("name", text):
            stem, digits = letters(text)
            return len(digits) + (1.3 if stem in GREEK or len(stem) == 1 else 1.1 * len(stem))
        case ("num", numerator, _):
            return len(str(numerator))
        case ("word", text):
            return len(text) * 1.1
        case ("decimal", digits):
            return len(digits) + 3 * ("e" in digits)
        case ("glyph", _):
            return 2
        case ("pow" | "sub" | "sup", *_):
            base, *scripts = children
            fenced = needs_fence(base, ATOM) or (kind == "pow" and is_tagged(basic(base)))
            return parts[0] + 1.6 * fenced + SCRIPT * sum(map(_flat, scripts)) + (kind == "sup")
        case ("big", operation, variable, low, high, body):
            limits = max(_flat(variable) + _end(low) + 1, _end(high))
            return max(3.2, SCRIPT * limits) + _factor(body) + (3 + parts[0]) * (operation == "integral") + 0.5
        case ("mul" | "neg", *_):
            return sum(map(_factor, children)) + 0.4 * len(parts) + 1.3 * (kind == "neg")
        case ("frac" | "binomial" | "rows", *_):
            return max(parts) + (0.6 if kind == "frac" else 5)
        case ("cases", *_):
            value, condition, otherwise = parts
            return max(value, otherwise) + max(condition + 3, 10) + 5
        case ("list", bracket, *_):
            gap, around = 2.5 if comma_of(children) == ";" else 1, 2.0 * bool(bracket)
        case _:
            gap, around = _GAPS.get(kind, 1.2), _AROUND.get(kind, 0)
    return sum(parts) + gap * max(len(parts) - 1 - (kind == "call"), 0) + around


def _end(limit: Display | None) -> float:
    return 1 if limit is None else _flat(limit)


def _factor(term: Display) -> float:
    return width(term) + (2.6 if is_tall(term) else 1.6) * needs_fence(term, PRODUCT)


def _flat(term: Display) -> float:
    """In a script, fractions lie on one line."""
    fractions = [part for part in nodes.walk(term) if nodes.tag(part) == "frac"]
    return width(term) + sum(min(map(width, nodes.children(fraction))) + 2 for fraction in fractions)


class Breaker:
    """Calling it gives pieces no wider than `room`, as far as the formula can be taken apart."""

    def __init__(self, typesetter: Typesetter, room: float) -> None:
        self.set, self.room = typesetter, room

    def __call__(self, term: Display, least: int = RELATION, last: bool = True) -> list[Piece]:
        term = basic(term)
        apart = getattr(self, f"_{nodes.tag(term)}", None)
        if width(term) + 5 <= self.room or apart is None:
            return [Piece(self.set(term, least, last), width(term) + 2 * needs_fence(term, least, last))]
        pieces = apart(*term[1:])
        return self._fenced("(", pieces, ")", term) if needs_fence(term, least, last) else pieces

    def lines(self, term: Display, room: float) -> list[list[Piece]]:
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

    def _fenced(self, left: str, pieces: list[Piece], right: str, term: Display) -> list[Piece]:
        tall = is_tall(term)
        return self._before(self._after(self.set.lone(left, tall), 1.5, pieces), self.set.lone(right, tall), 1.5)

    def _signed(self, sign: str, pieces: list[Piece]) -> list[Piece]:
        return self._after(self.set.sign(sign), 2.8, pieces)

    def _rel(self, first: Display, *chain: Display | str) -> list[Piece]:
        signs = [part for part in chain if isinstance(part, str)]
        sides = [part for part in chain if not isinstance(part, str)]
        pairs = zip(signs, sides, strict=True)
        return self(first) + [piece for sign, side in pairs for piece in self._signed(sign, self(side))]

    def _given(self, left: Display, right: Display) -> list[Piece]:
        return self._rel(left, "given", right)

    def _add(self, first: Display, *rest: Display) -> list[Piece]:
        signed = (self._signed(sign, self(summand, least)) for sign, summand, least in map(signed_summand, rest))
        return self(first) + [piece for pieces in signed for piece in pieces]

    def _neg(self, part: Display) -> list[Piece]:
        return self._signed("neg", self(part, PRODUCT))

    def _mul(self, *factors: Display) -> list[Piece]:
        pieces = self(factors[0], PRODUCT, len(factors) == 1)
        for k, factor in enumerate(factors[1:], 1):
            sign = joint(factors[k - 1], factor)
            first, *rest = self._after(self.set.sign(sign), 0.5, self(factor, PRODUCT, k == len(factors) - 1))
            pieces += [first._replace(joint="" if sign == "dot" else "times"), *rest]
        return pieces

    def _frac(self, top: Display, bottom: Display) -> list[Piece]:
        above = () if top == t.ONE else nodes.factors(top)
        divisor: Display
        match bottom:
            case ("name", *_) | ("num", _, 1):
                divisor = bottom
            case _:
                divisor = listed(bottom, brackets="[]")
        return self._mul(*above, ("inverse", divisor))

    def _root(self, part: Display) -> list[Piece]:
        return self._pow(listed(part, brackets="()"), ("frac", t.ONE, t.num(2)))

    def _pow(self, base: Display, exponent: Display) -> list[Piece]:
        if SCRIPT * _flat(exponent) + 6 > self.room:
            return self(call("exp", exponent if base == word("e") else node("mul", exponent, call("log", base))))
        if width(base) + 5 <= self.room and width(("pow", base, exponent)) <= self.room:
            return [Piece(self.set(("pow", base, exponent)), width(("pow", base, exponent)))]
        match base:
            case ("list", left, right, *_) if left:
                items = nodes.children(base)
            case _:
                left, right, items = "(", ")", [base]
        closing = self.set.scripts(self.set.lone(right, is_tall(base)), above=self.set.small(exponent))
        opened = self._after(self.set.lone(left, is_tall(base)), 1.5, self(listed(*items)))
        return self._before(opened, closing, 1.5 + SCRIPT * _flat(exponent))

    def _call(self, function: Display, *arguments: Display) -> list[Piece]:
        left, right = list(brackets_of(function))
        return self._after(self.set(function), width(function), self._list(left, right, *arguments))

    def _list(self, left: str, right: str, *items: Display) -> list[Piece]:
        comma = self.set.sign(comma_of(items))
        pieces = [piece for item in items[:-1] for piece in self._before(self(item), comma, 2)] + self(items[-1])
        return self._fenced(left, pieces, right, listed(*items)) if left else pieces

    def _phrase(self, first: Display, *rest: Display) -> list[Piece]:
        return self(first) + [piece for part in rest for piece in self._signed("space", self(part))]

    def _cases(self, then: Display, condition: Display, otherwise: Display) -> list[Piece]:
        return self._list("(", ")", phrase(then, word("if"), condition), phrase(word("else"), otherwise))

    def _big(self, op: str, variable: Display, low: Display | None, high: Display | None, body: Display) -> list[Piece]:
        head = self.set.head(op, variable, low, high), width(big(op, variable, low, high, t.ONE))
        fence = op == "prod" and nodes.tag(basic(body)) in ("mul", "frac") and width(body) + 5 > self.room
        pieces = self._after(*head, self._list("[", "]", body) if fence else self(body, PRODUCT))
        return (
            self._before(pieces, self.set.differential(variable), 2 + width(variable)) if op == "integral" else pieces
        )

    def _num(self, top: int, _: int) -> list[Piece]:
        digits = str(top)
        return [Piece(self.set.token("number", digits[k : k + 12]), 12) for k in range(0, len(digits), 12)]
