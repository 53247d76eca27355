"""Display terms: the nodes that only a reader needs. They mix freely with a model's terms.

("name", text)  ("word", text)  ("glyph", key)      a symbol; upright words; a sign of GLYPHS
("sub", base, *indices)  ("sup", base, tag)         a coordinate; the value in one observation
("mark", base, "'" | "*" | "-")                     the updated value; a second value; that of a merged block
("neg", a)  ("frac", a, b)  ("root", a)             what `arranged` makes of products and powers
("call", function, *arguments)  ("given", a, b)     f(x, y); x | y
("big", op, variable, low, high, body)              sum, prod, integral, max or min; an end may be None
("whole", a)  ("indicator", a)  ("phrase", ...)     a vector or matrix; 1 where a holds; terms side by side
("rel", a, sign, b, ...)  ("list", left, right, *items)  ("rows", *lists)  ("cases", value, condition, otherwise)
"""

from workbench.syntax.terms import Term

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
INFINITY: Term = ("glyph", "oo")
DOTS: Term = ("glyph", "...")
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


def binding(term: Term) -> int:
    """How tightly a node holds together."""
    return term[2] if term[0] == "code" else _BINDING.get(term[0], ATOM)


def word(text: str) -> Term:
    return ("word", text)


def call(function: str | Term, *arguments: Term) -> Term:
    return ("call", word(function) if isinstance(function, str) else function, *arguments)


def rel(*chain: Term | str) -> Term:
    """Terms, with a sign of GLYPHS between each two."""
    return ("rel", *chain)


def equation(*sides: Term) -> Term:
    """Sides that repeat the one before are left out."""
    distinct = [side for k, side in enumerate(sides) if not k or side != sides[k - 1]]
    return rel(*[part for side in distinct for part in ("=", side)][1:])


def listed(*items: Term, brackets: str = "") -> Term:
    return ("list", brackets[:1], brackets[1:], *items)
