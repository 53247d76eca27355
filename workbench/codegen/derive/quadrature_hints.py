"""Where a kernel may have a feature that a scan would step over. Each hint is a function that peaks there."""

from collections.abc import Iterator

from workbench.algebra.term_parts import summands
from workbench.syntax import terms as t
from workbench.syntax.terms import Term

_BORDERS = ("gt", "ge", "eq", "max", "min")  # their two arguments cross where a formula changes
_LEAST: Term = ("text", "1e-300")


def at_borders(log_kernel: Term, point: list[Term]) -> list[Term]:
    """A hint for each place at which the formula changes. However narrow a case is, it lies beside one of them."""
    parts = list(_outside_binders(log_kernel))
    gaps = [t.sub(*t.children(part)) for part in parts if t.tag(part) in _BORDERS]
    gaps += [t.argument(part) for part in parts if t.tag(part) == "sign"]
    own = [gap for gap in dict.fromkeys(gaps) if _count(gap, point)]
    return [t.neg(t.log(("max", ("abs", gap), _LEAST))) for gap in own]


def at_summands(log_kernel: Term, point: list[Term]) -> list[Term]:
    """The logs of the summands in a kernel's sums that may have a peak: all but powers and plain exponentials."""

    def may_peak(summand: Term) -> bool:
        moving = [part for part in t.walk(summand) if _count(part, point)]
        bends = [part for part in moving if t.tag(part) in ("pow", "abs", "cos", "sin")]
        has_exponential = any(t.tag(part) == "exp" for part in moving)
        falls = any((t.number(t.base_and_exponent(part)[1]) or -1) < 0 and part not in powers for part in bends)
        return _count(summand, point) > 1 or (has_exponential and bool(bends)) or falls

    def log_of_size(summand: Term) -> Term:
        parts = [t.base_and_exponent(factor) for factor in t.factors(summand) if _count(factor, point)]
        logs = [t.argument(base) if t.tag(base) == "exp" else t.log(("abs", base)) for base, _ in parts]
        return t.add(*(t.mul(exponent, log) for (_, exponent), log in zip(parts, logs, strict=True)))

    powers = {part for part in t.walk(log_kernel) if t.base_and_exponent(part)[0] in point}
    inside = [part for piece in summands(log_kernel) for part in t.walk(piece) if t.tag(part) in ("add", "exp")]
    found = [case for part in inside for summand in summands(part) for case in _cases(summand) if may_peak(case)]
    return list(dict.fromkeys(log_of_size(summand) for summand in found if not t.contains(summand, "if", *t.BINDERS)))


def _count(term: Term, point: list[Term]) -> int:
    """How often a term uses the point."""
    return 1 if term in point else sum(_count(child, point) for child in t.children(term))


def _cases(product: Term) -> list[Term]:
    """The product with each branch in the place of a factor that has cases."""
    for factor in t.factors(product):
        match factor:
            case ("if", _, then, otherwise):
                others = [other for other in t.factors(product) if other != factor]
                branches = (*summands(then), *summands(otherwise))
                return [case for branch in branches for case in _cases(t.mul(*others, branch))]
    return [product]


def _outside_binders(term: Term) -> Iterator[Term]:
    if t.tag(term) not in (*t.BINDERS, "kernel"):
        yield term
        for child in t.children(term):
            yield from _outside_binders(child)
