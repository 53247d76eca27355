"""Display terms as one line of mathematics for a terminal, with Unicode's Greek letters and scripts."""

from collections.abc import Iterable

from workbench.report.formulas.nodes import (
    ATOM,
    GLYPHS,
    POWER,
    PRODUCT,
    RELATION,
    SUM,
    Display,
    binding,
    children,
    factors,
    tag,
)
from workbench.report.formulas.typesetting import GREEK, basic, brackets_of, letters
from workbench.syntax import terms as t

_BELOW = dict(zip("0123456789+−=()aehijklmnoprstuvx,", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ,", strict=True))
_ABOVE = dict(zip("0123456789+−()abcdijkmnrstx⊤", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵃᵇᶜᵈⁱʲᵏᵐⁿʳˢᵗˣᵀ", strict=True))
_SIGNS = {key: sign for key, (_, _, sign) in GLYPHS.items()} | {"hyp1f1": "₁F₁", "hyp2f1": "₂F₁", "*": "*", "dot": "·"}


def unicode(term: Display, least: int = RELATION) -> str:
    """The node, in parentheses if it binds less tightly than `least`."""
    term = term if tag(term) == "exp" and children(term) != [t.ONE] else basic(term)
    reaches_right = tag(term) == "big" and least > PRODUCT
    return f"({_bare(term)})" if binding(term) < least or reaches_right else _bare(term)


def _script(words: str, table: dict[str, str], otherwise: str) -> str:
    """Raised or lowered if Unicode has all the signs, and else on the line."""
    tight = words.replace(" ", "")
    return "".join(map(table.__getitem__, tight)) if set(tight) <= set(table) else otherwise


def _lowered(words: str) -> str:
    return _script(words, _BELOW, f"[{words}]")


def _commas(parts: Iterable[Display]) -> str:
    return ", ".join(map(unicode, parts))


def _product(parts: list[Display]) -> str:
    """A sum or product sign reaches to the end of its term, so any but a last one is closed off."""
    written = ""
    for number, part in enumerate(parts, 1):
        closed = tag(part) == "frac" or (tag(part) == "big" and number < len(parts))
        shown = unicode(part, POWER if closed else PRODUCT)
        written += (" · " if shown[:1].isdigit() and shown[0].isascii() else " ") * bool(written) + shown
    return written


def _big(operation: str, variable: Display, low: Display | None, high: Display | None, body: Display) -> str:
    """A sum over all the coordinates, or over all the observations, shows its letter alone."""
    sign, letter, inside = _SIGNS.get(operation, operation), unicode(variable), unicode(body, PRODUCT)
    if operation == "integral":
        ends = f"[{unicode(low)}, {unicode(high)}]" if low and high else ""
        return f"{sign}{ends} {inside} d{letter}"
    if low and high and not (low == t.ONE and tag(high) == "name"):
        return f"{sign}[{letter} = {unicode(low)}, …, {unicode(high)}] {inside}"
    return f"{sign}{_lowered(letter)} {inside}"


def _bare(term: Display) -> str:
    match term:
        case ("num", top, _):
            return str(top)
        case ("name", name):
            stem, below = letters(name)
            return GREEK.get(stem, stem) + _lowered(below)
        case ("decimal", digits):
            mantissa, _, exponent = digits.replace("-", "−").replace("+", "").partition("e")
            return mantissa + (f"·10{_script(exponent, _ABOVE, '')}" if exponent else "")
        case ("word" | "code", words, *_):
            return words
        case ("glyph", key):
            return _SIGNS[key]
        case ("add", first, *rest):
            later = (f" − {unicode(p[1], PRODUCT)}" if tag(p) == "neg" else f" + {unicode(p, SUM)}" for p in rest)
            return unicode(first, SUM) + "".join(later)
        case ("neg", part):
            return f"−{unicode(part, PRODUCT)}"
        case ("mul", *parts):
            return _product(parts)
        case ("frac", top, bottom):
            above = unicode(top, POWER if tag(factors(top)[-1]) == "big" else PRODUCT)
            return f"{above}/{unicode(bottom, POWER)}"
        case ("pow", base, exponent):
            raised = _script(unicode(exponent), _ABOVE, f"^{unicode(exponent, ATOM)}")
            shown = unicode(base, ATOM)
            return (f"({shown})" if shown.endswith("⁾") and raised != "ᵀ" else shown) + raised
        case ("root", part):
            return f"√{unicode(part, ATOM)}"
        case ("binomial", top, bottom):
            return f"({unicode(top)} choose {unicode(bottom)})"
        case ("factorial", part):
            return f"{unicode(part, ATOM)}!"
        case ("sub", ("sup", base, label), *indices):
            return _bare(("sup", ("sub", base, *indices), label))
        case ("sub", base, *indices):
            return unicode(base, ATOM) + _lowered(_commas(indices))
        case ("sup", base, label):
            return unicode(base, ATOM) + _script(f"({unicode(label)})", _ABOVE, f"^({unicode(label)})")
        case ("mark", base, mark):
            return unicode(base, ATOM) + ("\N{COMBINING MACRON}" if mark == "-" else _SIGNS[mark])
        case ("call", function, *arguments):
            left, right = brackets_of(function)[:1], brackets_of(function)[1:]
            return f"{unicode(function)}{left}{_commas(arguments)}{right}"
        case ("big", operation, variable, low, high, body):
            return _big(operation, variable, low, high, body)
        case ("rel", *chain):
            return " ".join(_SIGNS[part] if isinstance(part, str) else unicode(part, SUM) for part in chain)
        case ("given", left, right):
            return f"{unicode(left)} | {unicode(right)}"
        case ("phrase" | "juxtaposed" as kind, *parts):
            return (" " * (kind == "phrase")).join(map(unicode, parts))
        case ("list", left, right, *items):
            return left + _commas(items) + right
        case ("rows", *rows):
            return "[" + "; ".join(_commas(children(row)) for row in rows) + "]"
        case ("cases", then, condition, otherwise):
            return f"({unicode(then)} if {unicode(condition)}, else {unicode(otherwise)})"
    return f"{tag(term)}({_commas(children(term))})"
