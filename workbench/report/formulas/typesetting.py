"""Display terms in two dimensions. Subclasses give the primitives, for LaTeX and for MathML."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache

from workbench.report.formulas import nodes
from workbench.report.formulas.nodes import (
    ATOM,
    POWER,
    PRODUCT,
    RELATION,
    Display,
    as_term,
    binding,
    call,
    listed,
    node,
    phrase,
    rel,
    subscript,
    word,
)
from workbench.syntax import terms as t

_LOWER = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda "
    "mu nu xi pi rho sigma tau upsilon phi chi psi omega"
)
GREEK = {
    name: unicodedata.lookup(
        f"GREEK {'SMALL' if name.islower() else 'CAPITAL'} LETTER {name.upper().replace('MBD', 'MD')}"
    )
    for name in f"{_LOWER} Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega".split()
}
_SPELLINGS = {"lam": "lambda", "Lam": "Lambda"} | {letter: name for name, letter in GREEK.items()}
_TALL = ("frac", "big", "cases", "rows", "binomial")
_FENCES = {"abs": "||", "floor": "⌊⌋"}


def letters(name: str) -> tuple[str, str]:
    """A name as a stem and a subscript: mu0 and mu_0 are ("mu", "0"). Any other name is its own stem."""
    parts = re.fullmatch(r"([^\W\d_]+)(?:_?([0-9]*)|_([A-Za-z0-9]+))", name)
    stem, digits = (parts[1], parts[2] or parts[3] or "") if parts else (name, "")
    stem = _SPELLINGS.get(stem, stem)
    return (stem, digits) if stem in GREEK or re.fullmatch("[A-Za-z]", stem) else (name, "")


def is_tall(term: Display) -> bool:
    """Whether brackets around it must stretch. A script does not make its base tall."""
    parts = nodes.children(term)
    return nodes.tag(term) in _TALL or any(map(is_tall, parts[:1] if nodes.tag(term) in ("pow", "sub") else parts))


@cache
def basic(term: Display) -> Display:
    """A node by way of simpler ones; a function that has no form of its own is written by its name."""
    match term:
        case ("whole", part):
            return basic(part)
        case ("inverse" | "transpose" as op, base):
            return ("pow", base, _signed(-1) if op == "inverse" else node("glyph", "T"))
        case ("dot", left, right):
            return node("mul", ("transpose", left), *nodes.factors(right))
        case ("exp", ("num", 1, 1)):
            return word("e")
        case ("exp", exponent) if not is_tall(exponent) and len(list(nodes.walk(exponent))) < 12:
            return ("pow", word("e"), exponent)
        case ("abs" | "floor" as op, part):
            return listed(part, brackets=_FENCES[op])
        case ("indicator", condition):
            return ("call", ("glyph", "1"), condition)
        case ("rf" | "ff" as op, base, count):
            return subscript(listed(base, brackets="()"), phrase(count, ("glyph", "up" if op == "rf" else "down")))
        case ("hyp1f1" | "hyp2f1", *_):
            return call(("glyph", nodes.tag(term)), *nodes.children(term))
    if hasattr(Typesetter, f"_on_{nodes.tag(term)}"):
        return term
    return call(nodes.tag(term), *(part if isinstance(part, tuple) else word(str(part)) for part in term[1:]))


def needs_fence(term: Display, least: int, last: bool = True) -> bool:
    """A sum or product sign reaches to the end of its term, so only a last factor may end in one."""
    term = basic(term)
    open_ended = nodes.tag(nodes.factors(term)[-1]) == "big" and (least > PRODUCT or not last)
    return open_ended or (binding(term) < least and not (nodes.tag(term) == "pow" and least == POWER))


def joint(before: Display, after: Display) -> str:
    """The glyph between two factors."""
    first = nodes.factors(basic(after))[0]
    base, _ = t.base_and_exponent(as_term(first))
    left, right = nodes.tag(before), nodes.tag(first)
    if nodes.tag(base) in ("num", "decimal") or left == right == "frac":
        return "dot"
    return "" if left == "num" and right in ("name", "glyph", "sub") else "thin"


class Typesetter(ABC):
    """Calling it gives the source of a node. The method `_on_<tag>` takes the parts of a node with that tag."""

    def __call__(self, term: Display, least: int = RELATION, last: bool = True) -> str:
        term = basic(term)
        inner = getattr(self, f"_on_{nodes.tag(term)}")(*term[1:])
        return self.fenced("(", inner, ")", is_tall(term)) if needs_fence(term, least, last) else inner

    @abstractmethod
    def row(self, *parts: str) -> str: ...
    @abstractmethod
    def sign(self, key: str) -> str:
        """A glyph of GLYPHS, or a bracket."""

    @abstractmethod
    def fenced(self, left: str, inner: str, right: str, tall: bool) -> str: ...
    @abstractmethod
    def lone(self, bracket: str, tall: bool) -> str:
        """A bracket whose partner is on another line."""

    @abstractmethod
    def scripts(self, base: str, below: str = "", above: str = "", limits: bool = False) -> str: ...
    @abstractmethod
    def token(self, kind: str, text: str) -> str:
        """A "number", a "name" or a "word"."""

    @abstractmethod
    def wrap(self, kind: str, *parts: str) -> str:
        """A "frac", "binomial", "root" or "bar"."""

    @abstractmethod
    def grid(self, rows: list[list[str]], left: str, right: str) -> str: ...

    def _on_num(self, top: int, _: int) -> str:
        return self.token("number", str(top))

    def _on_decimal(self, digits: str) -> str:
        mantissa, _, exponent = digits.lstrip("-").partition("e")
        power = [node("pow", t.num(10), _signed(int(exponent)))] if exponent else []
        shown = [self.token("number", mantissa), *(part for p in power for part in (self.sign("dot"), self(p)))]
        return self.row(*[self.sign("neg")] * digits.startswith("-"), *shown)

    def _on_name(self, name: str) -> str:
        stem, digits = letters(name)
        below = digits and self.token("number" if digits.isdigit() else "word", digits)
        return self.scripts(self.token("name", stem), below) if below else self.token("name", stem)

    def _on_word(self, text: str) -> str:
        return self.token("word", text)

    def _on_glyph(self, key: str) -> str:
        return self.sign(key)

    def _on_add(self, first: Display, *rest: Display) -> str:
        pieces = [self(first)]
        for sign, summand, least in map(signed_summand, rest):
            pieces += [self.sign(sign), self(summand, least)]
        return self.row(*pieces)

    def _on_neg(self, part: Display) -> str:
        return self.row(self.sign("neg"), self(part, PRODUCT))

    def _on_mul(self, *factors: Display) -> str:
        parts = [self(factors[0], PRODUCT, len(factors) == 1)]
        for k, factor in enumerate(factors[1:], 1):
            parts += [self.sign(joint(factors[k - 1], factor)), self(factor, PRODUCT, k == len(factors) - 1)]
        return self.row(*parts)

    def _on_frac(self, top: Display, bottom: Display) -> str:
        return self.wrap("frac", self(top), self(bottom))

    def _on_binomial(self, top: Display, bottom: Display) -> str:
        return self.wrap("binomial", self(top), self(bottom))

    def _on_root(self, part: Display) -> str:
        return self.wrap("root", self(part))

    def _on_factorial(self, part: Display) -> str:
        return self.row(self(part, ATOM), self.sign("!"))

    def small(self, term: Display) -> str:
        """In a script, where a fraction is written with a slash."""
        return self(_slashed(term))

    def _on_slash(self, top: Display, bottom: Display) -> str:
        return self.row(self(top, PRODUCT, False), self.sign("/"), self(bottom, POWER))

    def _on_pow(self, base: Display, exponent: Display) -> str:
        base = basic(base)
        stem, *indices = nodes.children(base) if nodes.tag(base) == "sub" else [base]
        if is_tagged(stem):
            return self.scripts(self.fenced("(", self(base), ")", False), above=self.small(exponent))
        return self.scripts(self(stem, ATOM), self.small(listed(*indices)) if indices else "", self.small(exponent))

    def _on_sub(self, base: Display, *indices: Display) -> str:
        below = self.small(listed(*indices))
        match basic(base):
            case ("sup", stem, label):
                return self.scripts(self(stem, ATOM), below, self(listed(label, brackets="()")))
            case ("mark", stem, "'" | "*" as mark):
                return self.scripts(self(stem, ATOM), below, self.sign(mark))
        return self.scripts(self(base, ATOM), below)

    def _on_sup(self, base: Display, label: Display) -> str:
        return self.scripts(self(base, ATOM), above=self(listed(label, brackets="()")))

    def _on_mark(self, base: Display, mark: str) -> str:
        return self.wrap("bar", self(base)) if mark == "-" else self.scripts(self(base, ATOM), above=self.sign(mark))

    def _on_call(self, function: Display, *arguments: Display) -> str:
        return self.row(self(function), self(listed(*arguments, brackets=brackets_of(function))))

    def head(self, op: str, variable: Display, low: Display | None, high: Display | None) -> str:
        """The sign of a sum, product or integral, with its limits."""
        if op in ("max", "min"):
            return self.scripts(self.token("word", op), self.small(variable), limits=True)
        below = low if op == "integral" else rel(variable, "=", low) if low else variable
        under, over = (self.small(end) if end else "" for end in (below, high))
        return self.scripts(self.sign(op), under, over, limits=op != "integral")

    def differential(self, variable: Display) -> str:
        return self.row(self.sign("thin"), self.token("word", "d"), self(variable))

    def _on_big(self, op: str, variable: Display, low: Display | None, high: Display | None, body: Display) -> str:
        ending = [self.differential(variable)] if op == "integral" else []
        return self.row(self.head(op, variable, low, high), self.sign("thin"), self(body, PRODUCT), *ending)

    def _on_rel(self, *chain: Display | str) -> str:
        return self.row(*(self.sign(part) if isinstance(part, str) else self(part) for part in chain))

    def _on_given(self, left: Display, right: Display) -> str:
        return self.row(self(left), self.sign("given"), self(right))

    def _on_juxtaposed(self, *parts: Display) -> str:
        return self.row(*map(self, parts))

    def _on_phrase(self, *parts: Display) -> str:
        return self.row(*[piece for part in parts for piece in (self.sign("space"), self(part))][1:])

    def _on_list(self, left: str, right: str, *items: Display) -> str:
        comma = self.sign(comma_of(items))
        inner = self.row(*[piece for item in items for piece in (comma, self(item))][1:])
        return self.fenced(left, inner, right, any(map(is_tall, items))) if left else inner

    def _on_rows(self, *rows: Display) -> str:
        return self.grid([[self.small(entry) for entry in nodes.children(row)] for row in rows], "(", ")")

    def _on_cases(self, then: Display, condition: Display, otherwise: Display) -> str:
        rows = [[self(then), self(phrase(word("if"), condition))], [self(otherwise), self(word("otherwise"))]]
        return self.grid(rows, "{", "")


def is_tagged(term: Display) -> bool:
    """Whether it has a superscript already."""
    match term:
        case ("sup", _, _) | ("mark", _, "'" | "*"):
            return True
    return False


def signed_summand(summand: Display) -> tuple[str, Display, int]:
    """The sign that joins a later summand to a sum, what follows that sign, and how tightly that must bind."""
    match summand:
        case ("neg", part):
            return "-", part, PRODUCT
    return "+", summand, RELATION


def brackets_of(function: Display) -> str:
    return "[]" if function == ("glyph", "1") else "()"


def comma_of(items: Sequence[Display]) -> str:
    """Statements stand further apart than entries."""
    return ";" if any(nodes.tag(item) in ("rel", "phrase") for item in items) else ","


def _signed(number: int) -> Display:
    return t.num(number) if number >= 0 else node("neg", t.num(-number))


def _slashed(term: Display) -> Display:
    """The node with each fraction on one line."""
    term = nodes.rebuild(term, _slashed)
    match term:
        case ("mul", first, *rest) if nodes.tag(first) == "slash":
            return node("mul", listed(first, brackets="()"), *rest)
        case ("frac", top, bottom):
            return ("slash", top, bottom)
    return term
