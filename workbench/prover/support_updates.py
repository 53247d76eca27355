"""The update of a support: where the parameter bounds an observation, the extreme one moves an end of the prior's."""

from collections.abc import Iterator

from workbench.algebra.product_forms import as_written
from workbench.algebra.quoting import quote
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.normal_form import signs as s
from workbench.prover.exploring import scratch
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec, Variable
from workbench.syntax.terms import Term


def support_rules(spec: Spec) -> dict[str, Term]:
    """The update of each hyperparameter that is an end of the prior's support."""
    rules: dict[str, Term] = {}
    for latent in map(spec.__getitem__, spec.laws["prior"].drawn):
        for op, bound in _bounds(spec, "likelihood", latent):
            for side, end in _bounds(spec, "prior", latent):
                if side == op and t.tag(end) in ("var", "at") and (name := t.name_of(end)) in spec.hyperparameters:
                    rules[name] = t.node(op, rules.get(name, end), t.node("data" + op, bound))
    return rules


def without_indicators(density: Term) -> Term:
    """The same density on its support."""
    if t.tag(density) in ("mul", "prod"):
        return t.rebuild(density, without_indicators)
    return density if _margin(density) is None else t.children(density)[1] if t.tag(density) == "if" else t.ONE


def _margin(factor: Term) -> Term | None:
    """What is not negative where a factor is not 0, if the factor is a step."""
    match factor:
        case ("if", condition, _, t.ZERO):
            return _margin(condition)
        case ("gt" | "ge", above, below):
            return t.sub(above, below)
        case ("add", *summands) if len(summands) == 2:  # Heaviside's function, with its value at the jump
            step, tie = summands
            return _margin(step) if t.factors(tie)[-1] == t.node("eq", *t.children(step)) else None
    return None


def _margins(density: Term) -> Iterator[Term]:
    for part in t.children(density) if t.tag(density) in ("mul", "prod") else ():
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
            yield "max" if rises else "min", as_written(spec, quote(view.algebra.of(-line[0] / line[1])))
