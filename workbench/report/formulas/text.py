"""Display terms as one line of plain text, in Python's syntax for arithmetic."""

from workbench.report.formulas.display import ATOM, GLYPHS, POWER, PRODUCT, RELATION, SUM, binding
from workbench.syntax.terms import Term


def text(term: Term, least: int = RELATION) -> str:
    """In parentheses, if the term binds less tightly than `least`."""
    return f"({_bare(term)})" if binding(term) < least else _bare(term)


def _commas(parts: Term) -> str:
    return ", ".join(text(part) if isinstance(part, tuple) else str(part) for part in parts)


def _bare(term: Term) -> str:
    match term:
        case ("num", top, _):
            return str(top)
        case ("name" | "word" | "decimal" | "code", letters, *_):
            return letters
        case ("glyph", key):
            return GLYPHS[key][0]
        case ("add", first, *rest):
            signed = (f" - {text(p[1], PRODUCT)}" if p[0] == "neg" else f" + {text(p, SUM)}" for p in rest)
            return text(first, SUM) + "".join(signed)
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
        case ("inverse" | "transpose", part):
            return text(part, ATOM) + ("**-1" if term[0] == "inverse" else ".T")
        case ("sub", base, *indices):
            return f"{text(base, ATOM)}[{_commas(tuple(indices))}]"
        case ("sup", base, tag):
            return f"{text(base, ATOM)}^({text(tag)})"
        case ("mark", base, mark):
            return text(base, ATOM) + {"*": "_other", "-": "_merged"}.get(mark, "'")
        case ("call", function, *arguments):
            return f"{text(function)}({_commas(tuple(arguments))})"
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
            return left + _commas(tuple(items)) + right
        case ("rows", *rows):
            return "[" + ", ".join(f"[{_commas(row[3:])}]" for row in rows) + "]"
        case ("indicator", condition):
            return f"[{text(condition)}]"
        case ("cases", then, condition, otherwise):
            return f"({text(then)} if {text(condition)} else {text(otherwise)})"
    return f"{'sqrt' if term[0] == 'root' else term[0]}({_commas(term[1:])})"
