"""Display terms as one line of plain text, in Python's syntax for arithmetic."""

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
    tag,
)


def text(term: Display, least: int = RELATION) -> str:
    """The node as text, in parentheses if it binds less tightly than `least`."""
    return f"({_bare(term)})" if binding(term) < least else _bare(term)


def _commas(parts: Iterable[Display]) -> str:
    return ", ".join(map(text, parts))


def _signed(summand: Display) -> str:
    match summand:
        case ("neg", part):
            return f" - {text(part, PRODUCT)}"
    return f" + {text(summand, SUM)}"


def _bare(term: Display) -> str:
    match term:
        case ("num", top, _):
            return str(top)
        case ("name" | "word" | "decimal" | "code", letters, *_):
            return letters
        case ("glyph", key):
            return GLYPHS[key][0]
        case ("add", first, *rest):
            return text(first, SUM) + "".join(map(_signed, rest))
        case ("factorial", part):
            return f"{text(part, ATOM)}!"
        case ("neg", part):
            return f"-{text(part, PRODUCT)}"
        case ("mul", *parts):
            return "*".join(text(part, PRODUCT) for part in parts)
        case ("frac", top, bottom):
            return f"{text(top, PRODUCT)}/{text(bottom, POWER)}"
        case ("pow", base, exponent):
            return f"{text(base, ATOM)}**{text(exponent, ATOM)}"
        case ("whole", part):
            return text(part, ATOM)
        case ("inverse", part):
            return f"{text(part, ATOM)}**-1"
        case ("transpose", part):
            return f"{text(part, ATOM)}.T"
        case ("root", part):
            return f"sqrt({text(part)})"
        case ("sub", base, *indices):
            return f"{text(base, ATOM)}[{_commas(indices)}]"
        case ("sup", base, label):
            return f"{text(base, ATOM)}^({text(label)})"
        case ("mark", base, mark):
            return text(base, ATOM) + {"*": "_other", "-": "_merged"}.get(mark, "'")
        case ("call", function, *arguments):
            return f"{text(function)}({_commas(arguments)})"
        case ("big", op, variable, low, high, body):
            ends = f" = {text(low)}..{text(high)}" if low and high else ""
            return f"{op}({text(body)}, {text(variable)}{ends})"
        case ("rel", *chain):
            return " ".join(GLYPHS[part][0] if isinstance(part, str) else text(part, SUM) for part in chain)
        case ("given", left, right):
            return f"{text(left)} | {text(right)}"
        case ("phrase" | "juxtaposed" as op, *parts):
            return (" " * (op == "phrase")).join(map(text, parts))
        case ("list", left, right, *items):
            return left + _commas(items) + right
        case ("rows", *rows):
            return "[" + ", ".join(f"[{_commas(children(row))}]" for row in rows) + "]"
        case ("indicator", condition):
            return f"[{text(condition)}]"
        case ("cases", then, condition, otherwise):
            return f"({text(then)} if {text(condition)} else {text(otherwise)})"
    written = [text(part) if isinstance(part, tuple) else str(part) for part in term[1:]]
    return f"{tag(term)}({', '.join(written)})"
