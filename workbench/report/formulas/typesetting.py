"""Display terms in two dimensions. Subclasses give the primitives, for LaTeX and for MathML."""

import re
import unicodedata
from abc import ABC, abstractmethod
from functools import cache

from workbench.report.formulas.display import ATOM, POWER, PRODUCT, RELATION, binding, call, listed, word
from workbench.syntax import terms as t
from workbench.syntax.terms import Term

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
    """A name as a stem and a subscript: mu0 is ("mu", "0"). Any other name is its own stem."""
    stem, digits = re.fullmatch(r"(.*?)([0-9]*)", name, re.DOTALL).groups()  # type: ignore[union-attr]
    stem = _SPELLINGS.get(stem, stem)
    return (stem, digits) if stem in GREEK or re.fullmatch("[A-Za-z]", stem) else (name, "")


def is_tall(term: Term) -> bool:
    return term[0] in _TALL or any(map(is_tall, t.children(term)[: 1 if term[0] in ("pow", "sub") else None]))


@cache
def basic(term: Term) -> Term:
    """A node by way of simpler ones; a function that has no form of its own is written by its name."""
    match term:
        case ("whole", part):
            return basic(part)
        case ("inverse" | "transpose" as op, base):
            return ("pow", base, ("neg", t.ONE) if op == "inverse" else ("glyph", "T"))
        case ("dot", left, right):
            return ("mul", ("transpose", left), *t.factors(right))
        case ("exp", ("num", 1, 1)):
            return word("e")
        case ("exp", exponent) if not is_tall(exponent) and len(list(t.walk(exponent))) < 12:
            return ("pow", word("e"), exponent)
        case ("abs" | "floor" as op, part):
            return listed(part, brackets=_FENCES[op])
        case ("indicator", condition):
            return ("call", ("glyph", "1"), condition)
        case ("rf" | "ff" as op, base, count):
            return ("sub", listed(base, brackets="()"), ("phrase", count, ("glyph", "up" if op == "rf" else "down")))
        case ("hyp1f1" | "hyp2f1" as op, *parts):
            return call(("glyph", op), *parts)
    if hasattr(Typesetter, f"_on_{term[0]}"):
        return term
    return call(term[0], *(part if isinstance(part, tuple) else word(str(part)) for part in term[1:]))


def needs_fence(term: Term, least: int, last: bool = True) -> bool:
    """A sum or product sign reaches to the end of its term, so only a last factor may end in one."""
    term = basic(term)
    open_ended = t.factors(term)[-1][0] == "big" and (least > PRODUCT or not last)
    return open_ended or (binding(term) < least and not (term[0] == "pow" and least == POWER))


def joint(before: Term, after: Term) -> str:
    """The glyph between two factors."""
    first = t.factors(basic(after))[0]
    numeral = (first[1] if first[0] == "pow" else first)[0] in ("num", "decimal") or first[0] == before[0] == "frac"
    return "dot" if numeral else "" if before[0] == "num" and first[0] in ("name", "glyph", "sub") else "thin"


class Typesetter(ABC):
    def __call__(self, term: Term, least: int = RELATION, last: bool = True) -> str:
        term = basic(term)
        inner = getattr(self, f"_on_{term[0]}")(*term[1:])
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
        power = [("pow", t.num(10), _signed(int(exponent)))] if exponent else []
        shown = [self.token("number", mantissa), *(part for p in power for part in (self.sign("dot"), self(p)))]
        return self.row(*[self.sign("neg")] * digits.startswith("-"), *shown)

    def _on_name(self, name: str) -> str:
        stem, digits = letters(name)
        return (
            self.scripts(self.token("name", stem), self.token("number", digits)) if digits else self.token("name", stem)
        )

    def _on_word(self, text: str) -> str:
        return self.token("word", text)

    def _on_glyph(self, key: str) -> str:
        return self.sign(key)

    def _on_add(self, first: Term, *rest: Term) -> str:
        signed = ((self.sign("-"), self(p[1], PRODUCT)) if p[0] == "neg" else (self.sign("+"), self(p)) for p in rest)
        return self.row(self(first), *(part for pair in signed for part in pair))

    def _on_neg(self, part: Term) -> str:
        return self.row(self.sign("neg"), self(part, PRODUCT))

    def _on_mul(self, *factors: Term) -> str:
        parts = [self(factors[0], PRODUCT, len(factors) == 1)]
        for k, factor in enumerate(factors[1:], 1):
            parts += [self.sign(joint(factors[k - 1], factor)), self(factor, PRODUCT, k == len(factors) - 1)]
        return self.row(*parts)

    def _on_frac(self, top: Term, bottom: Term) -> str:
        return self.wrap("frac", self(top), self(bottom))

    def _on_binomial(self, top: Term, bottom: Term) -> str:
        return self.wrap("binomial", self(top), self(bottom))

    def _on_root(self, part: Term) -> str:
        return self.wrap("root", self(part))

    def _on_factorial(self, part: Term) -> str:
        return self.row(self(part, ATOM), self.sign("!"))

    def small(self, term: Term) -> str:
        """In a script, where a fraction is written with a slash."""
        return self(_slashed(term))

    def _on_slash(self, top: Term, bottom: Term) -> str:
        return self.row(self(top, PRODUCT, False), self.sign("/"), self(bottom, POWER))

    def _on_pow(self, base: Term, exponent: Term) -> str:
        base = basic(base)
        if is_tagged(base[1] if base[0] == "sub" else base):
            return self.scripts(self.fenced("(", self(base), ")", False), above=self.small(exponent))
        if base[0] == "sub":
            return self.scripts(self(base[1], ATOM), self.small(listed(*base[2:])), self.small(exponent))
        return self.scripts(self(base, ATOM), above=self.small(exponent))

    def _on_sub(self, base: Term, *indices: Term) -> str:
        base, below = basic(base), self.small(listed(*indices))
        if is_tagged(base):
            return self.scripts(self(base[1], ATOM), below, self._tag(base))
        return self.scripts(self(base, ATOM), below)

    def _tag(self, term: Term) -> str:
        return self(listed(term[2], brackets="()")) if term[0] == "sup" else self.sign(term[2])

    def _on_sup(self, base: Term, tag: Term) -> str:
        return self.scripts(self(base, ATOM), above=self._tag(("sup", base, tag)))

    def _on_mark(self, base: Term, mark: str) -> str:
        return self.wrap("bar", self(base)) if mark == "-" else self.scripts(self(base, ATOM), above=self.sign(mark))

    def _on_call(self, function: Term, *arguments: Term) -> str:
        return self.row(self(function), self(listed(*arguments, brackets=brackets_of(function))))

    def head(self, op: str, variable: Term, low: Term | None, high: Term | None) -> str:
        """The sign of a sum, product or integral, with its limits."""
        if op in ("max", "min"):
            return self.scripts(self.token("word", op), self.small(variable), limits=True)
        below = low if op == "integral" else ("rel", variable, "=", low) if low else variable
        under, over = (self.small(end) if end else "" for end in (below, high))
        return self.scripts(self.sign(op), under, over, limits=op != "integral")

    def differential(self, variable: Term) -> str:
        return self.row(self.sign("thin"), self.token("word", "d"), self(variable))

    def _on_big(self, op: str, variable: Term, low: Term | None, high: Term | None, body: Term) -> str:
        ending = [self.differential(variable)] if op == "integral" else []
        return self.row(self.head(op, variable, low, high), self.sign("thin"), self(body, PRODUCT), *ending)

    def _on_rel(self, *chain: Term | str) -> str:
        return self.row(*(self.sign(part) if isinstance(part, str) else self(part) for part in chain))

    def _on_given(self, left: Term, right: Term) -> str:
        return self.row(self(left), self.sign("given"), self(right))

    def _on_juxtaposed(self, *parts: Term) -> str:
        return self.row(*map(self, parts))

    def _on_phrase(self, *parts: Term) -> str:
        return self.row(*[piece for part in parts for piece in (self.sign("space"), self(part))][1:])

    def _on_list(self, left: str, right: str, *items: Term) -> str:
        comma = self.sign(comma_of(items))
        inner = self.row(*[piece for item in items for piece in (comma, self(item))][1:])
        return self.fenced(left, inner, right, any(map(is_tall, items))) if left else inner

    def _on_rows(self, *rows: Term) -> str:
        return self.grid([[self.small(entry) for entry in row[3:]] for row in rows], "(", ")")

    def _on_cases(self, then: Term, condition: Term, otherwise: Term) -> str:
        rows = [[self(then), self(("phrase", word("if"), condition))], [self(otherwise), self(word("otherwise"))]]
        return self.grid(rows, "{", "")


def is_tagged(term: Term) -> bool:
    """Whether it has a superscript already."""
    return term[0] == "sup" or term[::2] in (("mark", "'"), ("mark", "*"))


def brackets_of(function: Term) -> str:
    return "[]" if function == ("glyph", "1") else "()"


def comma_of(items: tuple[Term, ...]) -> str:
    """Statements stand further apart than entries."""
    return ";" if any(item[0] in ("rel", "phrase") for item in items) else ","


def _signed(number: int) -> Term:
    return t.num(number) if number >= 0 else ("neg", t.num(-number))


def _slashed(term: Term) -> Term:
    term = t.rebuild(term, _slashed)
    if term[0] == "mul" and term[1][0] == "slash":
        return ("mul", listed(term[1], brackets="()"), *term[2:])
    return ("slash", *term[1:]) if term[0] == "frac" else term
