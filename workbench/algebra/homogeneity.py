"""How a term changes when one variable is scaled."""

from fractions import Fraction

from workbench.algebra.term_parts import mentions
from workbench.syntax import terms as t
from workbench.syntax.terms import Term


def degree(term: Term, name: str) -> Fraction | None:
    """The k for which scaling the variable by s scales the term by s**k, if its form shows one."""
    if not mentions(term, [name]):
        return Fraction(0)
    if t.tag(term) in ("var", "at", "matrix"):
        return Fraction(1)
    degrees = [degree(child, name) for child in t.children(term)]
    known = [each for each in degrees if each is not None]
    if len(known) < len(degrees):
        return None
    match term:
        case ("pow", _, exponent) if (order := t.number(exponent)) is not None:
            return known[0] * order
        case ("inverse", _):
            return -known[0]
        case ("add", *_) if len(set(known)) == 1:
            return known[0]
    is_multilinear = t.tag(term) in ("mul", "dot", "trace", "transpose", "sum", "column", "diag", "entry")
    return sum(known, Fraction(0)) if is_multilinear else None


def is_linear_in_logs(term: Term, own: Term) -> bool:
    """Whether a term is a multiple of the log of a variable or of its determinant, or a sum of such."""
    using = [child for child in t.children(term) if mentions(child, t.names(own))]
    if t.tag(term) in ("mul", "sum") and len(using) == 1:
        return is_linear_in_logs(using[0], own)
    return term in (t.log(own), t.log(t.det(own)))
