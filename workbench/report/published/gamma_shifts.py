"""A ratio of gamma functions whose arguments differ by 0 or 1, as a power: gamma(a + e)/gamma(a) is a**e."""

from contextlib import suppress

from workbench.algebra.gathering import summands, total
from workbench.algebra.simplifying import simplified
from workbench.kernel.failures import OutOfTime, Unable, time_limit
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import View
from workbench.report.published.normal_forms import holds
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term

SECONDS = 0.5


def as_powers(spec: Spec, density: Term) -> Term:
    """The density of an observation, with its ratios rewritten if the kernel shows them all to be such powers."""
    with suppress(OutOfTime, Unable), time_limit(SECONDS):
        return _rewritten(spec, simplified(spec, density))
    return simplified(spec, density)


def _rewritten(spec: Spec, term: Term, first: int | None = None) -> Term:
    """`first` is the least value of the index, inside a product over the coordinates."""
    match term:
        case ("prod", body, ("num", start, 1), stop) if first is None and stop == t.SIZE:
            return t.fold("prod", _rewritten(spec, body, start), t.num(start), stop)
    if t.tag(term) != "mul":
        return term
    parts = [_rewritten(spec, part, first) for part in t.factors(term)]
    for top in [part for part in parts if t.contains(part, "gamma") and t.names(part) & _data(spec)]:
        gamma, exponent = t.base_and_exponent(top)
        if t.tag(gamma) != "gamma":
            continue
        base, shift = _start_and_shift(spec, t.children(gamma)[0])
        bottom = next((part for part in parts if _is_gamma(part, base, t.neg(exponent))), None)
        if bottom is None or not _is_zero_or_one(spec, shift, first):
            raise Unable("a gamma function of the data is left")
        parts.remove(bottom)
        parts[parts.index(top)] = t.power(t.power(base, shift), exponent)
    return t.mul(*parts)


def _is_gamma(factor: Term, argument: Term, exponent: Term) -> bool:
    match t.base_and_exponent(factor):
        case ("gamma", own), power:
            return power == exponent and summands(own) == summands(argument)
    return False


def _data(spec: Spec) -> set[str]:
    return set(spec.laws["likelihood"].drawn)


def _start_and_shift(spec: Spec, argument: Term) -> tuple[Term, Term]:
    """The part of an argument that has the hyperparameters, and the rest."""
    parts = [t.mul(t.num(weight), part) for part, weight in summands(argument).items()]
    start = [part for part in parts if t.names(part) & set(spec.hyperparameters)]
    return total(*start), total(*(part for part in parts if part not in start))


def _is_zero_or_one(spec: Spec, shift: Term, first: int | None) -> bool:
    """At every point of the observation's domain. The last coordinate stands for any from `first` on."""

    shift = t.bottom_up(shift, lambda part: t.sub(t.ONE, t.eq(*t.children(part))) if t.tag(part) == "ne" else part)

    def check(proof: Proof, view: View) -> None:
        value = view.number(shift, None if first is None else view.size)
        proof.identity(value * value, value)

    return holds(spec, check, [], [shift], tail=int(first is not None), least=first or 1)
