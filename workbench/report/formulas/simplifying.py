"""A term of the kernel's as a person would write it. The value is unchanged."""

from workbench.report.formulas.gathering import from_summands, gathered, is_array, product, summands, without
from workbench.report.formulas.textbook import textbook
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term


def simplified(spec: Spec, term: Term) -> Term:
    def rule(part: Term) -> Term:
        match part:
            case ("gamma", ("add", *rest, ("num", 1, 1))) if all(_is_whole(spec, each) for each in rest):
                return ("factorial", t.add(*rest))
            case ("sum", ("at", name, ("i",)), ("num", 1, 1), ("size",)):
                total = spec[name].domain.total if spec.in_order([name]) else None
                return part if total is None else total
        return textbook(gathered(part))

    return t.bottom_up(term, rule)


def _is_whole(spec: Spec, term: Term) -> bool:
    """Whether the term plainly is a whole number."""
    match term:
        case ("add" | "mul" | "bound" | "copy", *_):
            return all(_is_whole(spec, part) for part in t.children(term))
        case ("var", name) | ("at", name, _):
            return bool(spec.in_order([name])) and spec[name].domain.kind == "integer"
        case ("sum", body, _, _) | ("datasum", body):
            return _is_whole(spec, body)
        case ("num", _, 1):
            return True
    return False


def divided_out(term: Term) -> Term:
    """Divide out a simplified quotient of sums, so that (b*k + b*n + s)/(k + n) becomes b + s/(k + n)."""
    match t.factors(term):
        case (("add", *_) as top, ("pow", ("add", *_) as bottom, ("num", -1, 1)) as over) if not is_array(top):
            rest, below, whole = summands(top), summands(bottom), list[Term]()
        case (("num", _, _), ("add", *_)):
            return from_summands(summands(term))
        case _:
            return term
    first, weight = next(iter(below.items()))
    for part in list(rest):
        factor = product(part, t.power(first, t.MINUS_ONE))
        multiple = summands(*(product(t.num(c), factor, each) for each, c in below.items()))
        if part in rest and (left := without(rest, multiple, times := rest[part] / weight)) is not None:
            rest, whole = left, [*whole, product(t.num(times), factor)]
    return t.add(*whole, t.mul(from_summands(rest), over)) if whole and rest else term
