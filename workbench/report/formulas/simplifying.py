"""A term of the kernel's as a person would write it. The value is unchanged."""

from workbench.language import terms as t
from workbench.language.spec import Spec
from workbench.language.terms import Term
from workbench.prover.spelling import bottom_up, tidy
from workbench.report.formulas.gathering import gathered
from workbench.report.formulas.products import textbook


def simplified(spec: Spec, term: Term) -> Term:
    """A term with a variable that is not the model's own, as in a proof about a wider family, is only gathered."""
    if t.names(term) - {variable.name for variable in spec.variables}:
        return bottom_up(term, gathered)

    def rule(part: Term) -> Term:
        if part[0] == "gamma" and part[1][0] == "add" and part[1][-1] == t.ONE and _whole(spec, part[1]):
            return ("factorial", t.add(*part[1][1:-1]))
        return textbook(gathered(part))

    return bottom_up(tidy(spec, term), rule)


def _whole(spec: Spec, term: Term) -> bool:
    if term[0] in ("add", "mul", "bound"):
        return all(_whole(spec, part) for part in term[1:])
    if term[0] in ("var", "at"):
        return spec[term[1]].domain.kind == "integer"
    return term[2] == 1 if term[0] == "num" else term[0] in ("sum", "datasum") and _whole(spec, term[1])
