"""An updated scale as a sum of squares: the least value of the exponent, which is reached at the updated mean."""

from collections.abc import Mapping

from workbench.syntax import terms as t
from workbench.syntax.spec import HALF_LINE, LINE, Spec
from workbench.syntax.terms import Term


def squares(spec: Spec, update: Mapping[str, Term]) -> list[Term]:
    """Minus the exponent of prior times one likelihood, at each updated location and with every scale at 1."""
    latent = [spec[name] for name in spec.laws["prior"].drawn]
    locations = [variable for variable in latent if variable.domain == LINE]
    if len(locations) != 1 or len(latent) != 2:
        return []
    (location,), scales = locations, {v.term: t.ONE for v in latent if v not in locations}
    exponent = t.add(*(_exponent(law.density, {v.name for v in latent}) for law in spec.laws.values()))
    means = [name for name in update if (spec[name].domain, spec[name].shape) == (LINE, location.shape)]
    return [t.neg(t.replace(exponent, scales | {location.term: t.for_one(update[mean])})) for mean in means]


def positive_by_induction(spec: Spec, update: Mapping[str, Term]) -> tuple[str, ...]:
    """The positive scalars, if the update divides by a difference of sums over the data, as by a determinant."""
    divisors: list[Term] = []
    for part in (part for rule in update.values() for part in t.walk(rule)):
        match part:
            case ("pow", divisor, ("num", power, _)) if power < 0:
                divisors.append(divisor)
            case ("inverse", matrix):
                divisors += t.factors(matrix)
    for summand in (summand for divisor in divisors for summand in t.summands(divisor)):
        if t.contains(summand, "datasum") and (t.number(t.factors(summand)[0]) or 0) < 0:
            return tuple(name for name in update if (spec[name].shape, spec[name].domain) == ("scalar", HALF_LINE))
    return ()


def _exponent(density: Term, latent: set[str]) -> Term:
    """The sum of the arguments of those exponential factors that use a latent variable."""
    match density:
        case ("mul", *factors):
            return t.add(*(_exponent(factor, latent) for factor in factors))
        case ("prod", body, start, stop):
            return t.fold("sum", _exponent(body, latent), start, stop)
        case ("exp", argument) if t.names(argument) & latent:
            return argument
    return t.ZERO
