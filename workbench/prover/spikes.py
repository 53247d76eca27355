"""The update of a spike and slab: the slab is updated alone, and then the odds of the spike."""

from collections.abc import Callable
from dataclasses import replace

from workbench.algebra.collecting import tidy
from workbench.algebra.quoting import quote
from workbench.kernel.claims.updates import kernel_of, observed_by, updated
from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.evaluation import Observations
from workbench.kernel.lemmas.views import View
from workbench.kernel.normal_form.atoms import OBSERVATION
from workbench.prover.exploring import as_model_term, loosely, scratch
from workbench.prover.mixtures import Update, with_loggamma
from workbench.syntax import terms as t
from workbench.syntax.point_masses import off_the_atoms
from workbench.syntax.spec import Spec, Variable
from workbench.syntax.terms import Term


def spike_update(spec: Spec, likelihood: Term, derive: Callable[[Spec], Update]) -> Update | None:
    """None unless the prior draws one variable, with one atom whose weight is a hyperparameter's alone."""
    law = spec.laws["prior"]
    latent = spec[law.drawn[0]]
    if len(law.drawn) > 1 or len(latent.domain.atoms) != 1:
        return None
    whole_slab = _chosen(off_the_atoms(latent.term, latent.domain, law.density))
    plain = replace(latent, domain=replace(latent.domain, atoms=()))
    variables = tuple(plain if variable == latent else variable for variable in spec.variables)
    smooth = replace(spec, variables=variables, laws={**spec.laws, "prior": replace(law, density=whole_slab)})
    update = derive(smooth)
    slab = _of_one_coordinate(latent, kernel_of(whole_slab, {latent.name, *update}))
    chance = _of_one_coordinate(latent, kernel_of(likelihood, {latent.name}))
    gain = _log_gain(smooth, latent, slab, chance, update)
    at_the_atom = tidy(t.replace(_of_one_coordinate(latent, law.density), {latent.term: latent.domain.points[0]}))
    for name in spec.in_order(t.names(at_the_atom).intersection(spec.hyperparameters) - set(update)):
        weight = spec[name].term
        if spec[name].domain.high is None:  # it is the odds of the spike
            return update | {name: t.mul(weight, t.exp(gain))}
        against = t.exp(t.neg(gain) if weight in t.factors(at_the_atom) else gain)
        return update | {name: t.div(weight, t.add(weight, t.mul(t.sub(t.ONE, weight), against)))}
    return None


def _chosen(term: Term) -> Term:
    """With the branch in place of each choice whose condition is a number."""
    match term := t.rebuild(term, _chosen):
        case ("if", condition, then, otherwise) if tidy(condition) in (t.ZERO, t.ONE):
            return then if tidy(condition) == t.ONE else otherwise
    return term


def _of_one_coordinate(latent: Variable, density: Term) -> Term:
    """The factor that belongs to coordinate i, where the parameter is a vector."""
    if latent.shape == "scalar":
        return density
    return t.mul(*(t.children(factor)[0] for factor in t.factors(density) if t.tag(factor) == "prod"))


def _log_gain(spec: Spec, latent: Variable, slab: Term, chance: Term, update: Update) -> Term:
    """The log Bayes factor of the spike. By Bayes' rule, any value of the parameter gives the slab's evidence."""
    view = loosely(Declaring(scratch(spec), [variable.name for variable in spec.variables]))
    sample = Observations(Declaring(view, observed_by(spec, update), tag="each", level=OBSERVATION))
    position = view.generic[0] if latent.shape == "vector" else None
    ratio = t.div(t.replace(chance, {latent.term: latent.domain.points[0]}), chance)
    of_the_data = View(view, {}, sample=sample).number(t.datasum(t.log(ratio)), position)
    before, after = (side.number(slab, position) for side in (view, updated(view, update, sample)))
    gain = as_model_term(quote(of_the_data + view.algebra.log(after / before)), view.scope.layout)
    if latent.name in t.names(gain):
        raise Unable("the slab is not conjugate")
    return with_loggamma(gain)
