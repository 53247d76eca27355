"""An updated scale as a sum of squares: the least value of the exponent, which is reached at the updated mean."""

from collections.abc import Mapping

from workbench.syntax import terms as t
from workbench.syntax.spec import LINE, Spec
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
