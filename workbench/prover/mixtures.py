"""The update of a prior that is a mixture of two conjugate ones: each is updated alone, and then their odds."""

from collections.abc import Callable
from dataclasses import replace

from workbench.algebra.quoting import quote
from workbench.kernel.claims.updates import kernel_of, observed_by, updated
from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.evaluation import Observations
from workbench.kernel.normal_form.atoms import OBSERVATION
from workbench.prover.exploring import as_model_term, loosely, scratch
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term

Update = dict[str, Term]


def mixture_update(spec: Spec, derive: Callable[[Spec], Update]) -> Update | None:
    """None unless the prior, or its factor at each coordinate, is a sum of two terms that share a weight."""
    law = spec.laws["prior"]
    kernel = kernel_of(law.density, set(law.drawn))
    match kernel:
        case ("prod", ("add", *_) as total, _, _) | (("add", *_) as total) if len(t.summands(total)) == 2:
            parts = t.summands(total)
        case _:
            return None
    update: Update = {}
    for part in parts:
        update |= derive(
            replace(spec, laws={**spec.laws, "prior": replace(law, density=t.replace(kernel, {total: part}))})
        )
    gain = _log_gain(spec, total, update)
    for weight in map(spec.__getitem__, spec.hyperparameters):
        if weight.name not in update and all(weight.name in t.names(part) for part in parts) and weight.domain.high:
            against = t.exp(t.neg(gain) if weight.term in t.factors(parts[0]) else gain)
            whole = t.add(weight.term, t.mul(t.sub(t.ONE, weight.term), against))
            return update | {weight.name: t.div(weight.term, whole)}
    return None


def _log_gain(spec: Spec, total: Term, update: Update) -> Term:
    """The logarithm of the factor by which data change the odds of the first term against the second."""
    view = loosely(Declaring(scratch(spec), [variable.name for variable in spec.variables]))
    each = Declaring(view, observed_by(spec, update), tag="each", level=OBSERVATION)
    position = view.generic[0] if t.has_index(total) else None
    before, after = (
        side.number(t.div(*t.summands(total)), position) for side in (view, updated(view, update, Observations(each)))
    )
    gain = as_model_term(quote(view.algebra.log(before / after)), view.scope.layout)
    if t.names(gain) & set(spec.laws["prior"].drawn):
        raise Unable("the terms of the prior are not each conjugate")
    return with_loggamma(gain)


def with_loggamma(term: Term) -> Term:
    """Generated code can evaluate loggamma where the gamma function itself overflows."""
    match term:
        case ("log", ("gamma", argument)):
            return ("loggamma", argument)
    return t.rebuild(term, with_loggamma)
