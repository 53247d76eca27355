"""The update of a support: where the parameter bounds an observation, the extreme one moves an end of the prior's."""

from collections.abc import Iterator

from workbench.algebra.quoting import quote
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.normal_form import signs as s
from workbench.prover.exploring import scratch
from workbench.prover.tidying import tidy
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec, Variable
from workbench.syntax.terms import Term


def support_rules(spec: Spec) -> dict[str, Term]:
    rules: dict[str, Term] = {}
    for latent in map(spec.__getitem__, spec.laws["prior"].drawn):
        for op, bound in _bounds(spec, "likelihood", latent):
            for side, end in _bounds(spec, "prior", latent):
                if side == op and end[0] in ("var", "at") and end[1] in spec.hyperparameters:
                    rules[end[1]] = (op, rules.get(end[1], end), ("data" + op, bound))
    return rules


def without_indicators(density: Term) -> Term:
    """On its support."""
    if density[0] in ("mul", "prod"):
        return t.rebuild(density, without_indicators)
    return density if _margin(density) is None else density[2] if density[0] == "if" else t.ONE


def _margin(factor: Term) -> Term | None:
    """What is not negative where a factor is not 0, if the factor is a step."""
    if factor[0] == "if" and factor[3] == t.ZERO:
        return _margin(factor[1])
    if factor[0] == "add" and len(factor) == 3 and t.factors(factor[2])[-1] == ("eq", *factor[1][1:]):
        return _margin(factor[1])  # Heaviside's
    return t.sub(*factor[1:]) if factor[0] in ("gt", "ge") else None


def _margins(density: Term) -> Iterator[Term]:
    for part in t.children(density) if density[0] in ("mul", "prod") else ():
        yield from _margins(part)
    yield from filter(None, [_margin(density)])


def _bounds(spec: Spec, role: str, latent: Variable) -> Iterator[tuple[str, Term]]:
    """The lower ("max") and upper ("min") bounds that a law's support sets to the parameter."""
    margins = list(_margins(spec.laws[role].density))
    for drawn in map(spec.__getitem__, spec.laws[role].drawn):
        ordered = ((drawn.domain.high, drawn.term), (drawn.term, drawn.domain.low))
        margins += [t.sub(above, below) for above, below in ordered if above and below and drawn.shape != "matrix"]
    for margin in (margin for margin in margins if latent.term in t.walk(margin)):
        view = Declaring(scratch(spec), [variable.name for variable in spec.variables])
        position = view.generic[0] if view.generic else None
        line = view.number(margin, position).flat.coefficients(view.number(latent.term, position).mask.bit_length() - 1)
        if len(line) == 2:
            rises = view.algebra.of(line[1]).sign == s.POSITIVE
            yield "max" if rises else "min", tidy(spec, quote(view.algebra.of(-line[0] / line[1])))
