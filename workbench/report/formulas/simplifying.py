"""A term of the kernel's as a person would write it. The value is unchanged."""

from workbench.language import terms as t
from workbench.language.spec import Spec
from workbench.language.terms import Term
from workbench.prover.spelling import bottom_up
from workbench.report.formulas.gathering import gathered
from workbench.report.formulas.products import textbook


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
