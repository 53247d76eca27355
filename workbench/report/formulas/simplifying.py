"""A term of the kernel's as a person would write it. The value is unchanged."""

from workbench.prover.spelling import bottom_up
from workbench.report.formulas.gathering import from_summands, gathered, is_array, product, summands, without
from workbench.report.formulas.products import textbook
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term


def simplified(spec: Spec, term: Term) -> Term:
    def rule(part: Term) -> Term:
        if part[0] == "gamma" and part[1][0] == "add" and part[1][-1] == t.ONE and _whole(spec, part[1]):
            return ("factorial", t.add(*part[1][1:-1]))
        if part[0] == "sum" and part[1][::2] == ("at", t.INDEX) and part[2:] == (t.ONE, t.SIZE):
            return next((spec[name].domain.total for name in spec.in_order([part[1][1]])), None) or part
        return textbook(gathered(part))

    return bottom_up(term, rule)


def _whole(spec: Spec, term: Term) -> bool:
    if term[0] in ("add", "mul", "bound", "copy"):
        return all(_whole(spec, part) for part in t.children(term))
    if term[0] in ("var", "at"):
        return any(spec[name].domain.kind == "integer" for name in spec.in_order([term[1]]))
    return term[2] == 1 if term[0] == "num" else term[0] in ("sum", "datasum") and _whole(spec, term[1])


def divided_out(term: Term) -> Term:
    """Of a simplified quotient of sums: (b*k + b*n + s)/(k + n) is b + s/(k + n)."""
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
