"""The likelihood of an atom's jump, as a product of powers whose exponents add up over the observations."""

from workbench.algebra.collecting import tidy
from workbench.algebra.factorising import log_linear
from workbench.algebra.log_expansion import log_of, pieces
from workbench.algebra.sign_bounds import Signs
from workbench.algebra.term_parts import unsigned
from workbench.kernel.claims.updates import kernel_of
from workbench.syntax import terms as t
from workbench.syntax.counts import all_at_risk, at_risk, count_of, law_of_count
from workbench.syntax.spec import Spec
from workbench.syntax.statements import Component
from workbench.syntax.terms import Term


def jump_powers(spec: Spec) -> tuple[Component, ...]:
    """They are read off the model without censoring, and made to vanish where an observation is not at risk."""
    plain, risk, count = all_at_risk(spec), at_risk(spec), count_of(spec)
    _, argument = t.children(spec.laws["prior"].density)
    jump = {t.name_of(argument)}
    kernel = kernel_of(log_linear(plain, tidy(law_of_count(plain)), jump, set(plain.known) | {count.name}), jump)
    exponents: dict[Term, list[Term]] = {}
    for piece in (piece for piece in pieces(tidy(log_of(kernel, Signs(plain)))) if t.names(piece) & jump):
        log_base = t.mul(*(factor for factor in t.factors(piece) if t.names(factor) & jump))
        exponents.setdefault(log_base, []).append(t.mul(*(f for f in t.factors(piece) if not t.names(f) & jump)))
    powers = []
    for log_base, parts in exponents.items():
        exponent = t.replace(t.add(*parts), {t.var(count.name): count.term})
        if risk:
            exponent = t.sub(exponent, t.mul(t.sub(t.ONE, risk.term), t.replace(exponent, {count.term: t.ZERO})))
        powers.append(Component(_base(log_base), tidy(exponent), None))
    return tuple(powers)


def _base(logarithm: Term) -> Term:
    match logarithm:
        case ("log", argument):
            return unsigned(argument)
    return t.exp(logarithm)
