"""Display nodes: what only a reader needs. Build them with the constructors here, and read them with `match`.

("name", text)  ("word", text)  ("decimal", digits)  a symbol; upright words; a rounded number
("glyph", key)                                       a sign of GLYPHS
("sub", base, *indices)  ("sup", base, label)        a coordinate; the value in one observation
("mark", base, "'" | "*" | "-")                      the updated value; a second value; that of a merged block
("neg", a)  ("frac", a, b)  ("root", a)              what `arranged` makes of products and powers
("call", function, *arguments)  ("given", a, b)      f(x, y); x | y
("big", operation, variable, low, high, body)        a sum, product, integral, maximum or minimum
("whole", a)  ("indicator", a)  ("phrase", *parts)   a vector or matrix; 1 where a holds; nodes side by side
("rel", a, sign, b, ...)  ("cases", value, condition, otherwise)  ("list", left, right, *items)  ("rows", *lists)
("code", source, binding, precise)                   Python, and whether its value is mpmath's
"""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias, cast

from workbench.syntax import terms as t
from workbench.syntax.terms import Term

# Every term is a display node, but no display node is a term, so mypy keeps them out of proofs and generated code.
# The parts are not typed one by one: a second recursive union, on top of `Term`, takes mypy minutes to check.
Display: TypeAlias = tuple[str, *tuple[Any, ...]]

# The traversals of terms serve for display nodes too.
tag = cast("Callable[[Display], str]", t.tag)
children = cast("Callable[[Display], list[Display]]", t.children)
factors = cast("Callable[[Display], tuple[Display, ...]]", t.factors)
walk = cast("Callable[[Display], tuple[Display, ...]]", t.walk)
rebuild = cast("Callable[[Display, Callable[[Display], Display]], Display]", t.rebuild)
replace = cast("Callable[[Display, Mapping[Term, Display]], Display]", t.replace)

GLYPHS = {  # as plain text, as LaTeX, and as a character
    "=": ("=", "=", "="), "!=": ("!=", r"\ne", "≠"), "~=": ("~", r"\approx", "≈"), "~": ("~", r"\sim", "∼"),
    "<": ("<", "<", "<"), ">": (">", ">", ">"), "<=": ("<=", r"\le", "≤"), ">=": (">=", r"\ge", "≥"),
    "in": ("in", r"\in", "∈"), "not in": ("not in", r"\notin", "∉"), "->": ("->", r"\mapsto", "↦"),
    "prop": ("is proportional to", r"\propto", "∝"), "...": ("...", r"\dots", "…"), "oo": ("oo", r"\infty", "∞"),
    "R": ("Real", r"\mathbb{R}", "ℝ"), "Z": ("Integers", r"\mathbb{Z}", "ℤ"), "pi": ("pi", r"\pi", "π"),
    "Gamma": ("Gamma", r"\Gamma", "Γ"), "T": ("T", r"\top", "⊤"), "below": ("<=", r"\preceq", "⪯"),
    "+": ("+", "+", "+"), "-": ("-", "-", "−"), "neg": ("-", "{-}", "−"), "dot": (".", r"\cdot", "⋅"),
    "times": ("*", r"\times", "×"), "/": ("/", "/", "/"), "!": ("!", "!", "!"), "given": ("|", r"\mid", "∣"),
    "thin": ("", r"\,", ""), "space": (" ", r"\;", ""), ",": (",", ",", ","), ";": (",", r",\quad", ","),
    "sum": ("sum", r"\sum", "∑"), "prod": ("prod", r"\prod", "∏"), "integral": ("integral", r"\int", "∫"),
    "'": ("'", r"\prime", "′"), "*": ("*", r"\ast", "∗"), "1": ("", r"\mathbf{1}", "𝟏"),
    "up": ("", r"\uparrow", "↑"), "down": ("", r"\downarrow", "↓"),
    "hyp1f1": ("", "{}_1F_1", "₁𝐹₁"), "hyp2f1": ("", "{}_2F_1", "₂𝐹₁"),
}  # fmt: skip
INFINITY: Display = ("glyph", "oo")
MINUS_INFINITY: Display = ("mul", t.MINUS_ONE, INFINITY)
DOTS: Display = ("glyph", "...")
RELATION, SUM, PRODUCT, POWER, ATOM = range(5)
_BINDING = {
    "rel": RELATION,
    "given": RELATION,
    "add": SUM,
    "neg": SUM,
    "mul": PRODUCT,
    "frac": PRODUCT,
    "slash": PRODUCT,
    "pow": POWER,
}


def binding(shown: Display) -> int:
    """How tightly a node holds together."""
    match shown:
        case ("code", _, tightness, _):
            return tightness
    return _BINDING.get(tag(shown), ATOM)


def as_term(shown: Display) -> Term:
    """For code on terms that passes over the nodes it does not know, as the simplifier and the constructors do."""
    return cast("Term", shown)


def node(kind: str, *parts: Display | str) -> Display:
    """The node with exactly these parts, where their number or the tag is only known at run time."""
    return (kind, *parts)


def name(text: str) -> Display:
    return ("name", text)


def word(text: str) -> Display:
    return ("word", text)


def times(*parts: Display) -> Display:
    """The product, without the factors that are 1."""
    return t.mul(*map(as_term, parts))


def subscript(base: Display, *indices: Display) -> Display:
    return node("sub", base, *indices)


def primed_name(text: str) -> Display:
    """The updated value of a variable."""
    return ("mark", name(text), "'")


def phrase(*parts: Display) -> Display:
    """Nodes side by side, with spaces between them."""
    return node("phrase", *parts)


def big(operation: str, variable: Display, low: Display | None, high: Display | None, body: Display) -> Display:
    """A "sum", "prod", "integral", "max" or "min". An end that is None is not shown."""
    return ("big", operation, variable, low, high, body)


def short_of_all(end: Display) -> Display:
    """The last index of a sum that is not over all coordinates or observations, so that no writer leaves it out."""
    return listed(end) if tag(end) == "name" else end


def call(function: str | Display, *arguments: Display) -> Display:
    return node("call", word(function) if isinstance(function, str) else function, *arguments)


def rel(*chain: Display | str) -> Display:
    """Nodes, with a sign of GLYPHS between each two."""
    return node("rel", *chain)


def equation(*sides: Display) -> Display:
    """The sides with = between them. One that repeats the one before is left out."""
    chain: list[Display | str] = [sides[0]]
    for side in sides[1:]:
        chain += [] if side == chain[-1] else ["=", side]
    return rel(*chain)


def listed(*items: Display, brackets: str = "") -> Display:
    return node("list", brackets[:1], brackets[1:], *items)
