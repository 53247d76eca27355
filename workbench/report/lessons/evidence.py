"""The evidence and the predictive law, which follow from conjugacy by Bayes' rule."""

from workbench.algebra.quoting import quote
from workbench.kernel.claims.updates import kernel_of, observed_by, updated
from workbench.kernel.failures import OutOfTime, time_limit
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.evaluation import Observations
from workbench.kernel.lemmas.layouts import head_length
from workbench.prover.attempts import FAILURES
from workbench.prover.exploring import as_model_term, loosely, scratch
from workbench.report.document import Block, Formula, say
from workbench.report.formulas.nodes import DOTS, Display, big, call, children, equation, listed, primed_name, times
from workbench.report.formulas.notation import Notation
from workbench.report.lessons.integral_items import routine
from workbench.report.lessons.setting import in_words
from workbench.report.published.gamma_shifts import as_powers
from workbench.report.published.law_names import named_predictive
from workbench.report.results import constant_of, law_of, primed
from workbench.syntax import terms as t
from workbench.syntax.kinds import has_densities
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term
from workbench.theory.derivation import Derivation

SECONDS = 1.0


def closed_forms(spec: Spec, kernel: Term | None = None) -> dict[str, Term]:
    """Those of the "constant" K, the "carrier" h and the "predictive" density that come out free of the parameter.

    The prior is its `kernel` over K. Kernel times likelihood is h times the kernel at the updated hyperparameters.
    """
    found = {}
    if head_length(spec) > 1:  # the formulas would not hold at the smallest sizes
        return {}
    prior, likelihood = spec.laws["prior"], spec.laws["likelihood"]
    kernel = kernel or kernel_of(prior.density, set(prior.drawn))
    try:
        with time_limit(SECONDS):
            view = loosely(Declaring(scratch(spec), [v.name for v in spec.variables], prior.drawn + likelihood.drawn))
            after = updated(view, spec.update or {}, Observations(None, (view.taking(view, likelihood.drawn),)))
            if not prior.normalize:
                found["constant"] = view.number(kernel) / view.number(prior.density)
            found["carrier"] = view.number(t.mul(kernel, likelihood.density)) / after.number(kernel)
            if not prior.normalize:
                found["predictive"] = view.number(t.mul(prior.density, likelihood.density)) / after.number(
                    prior.density
                )
    except (*FAILURES, OutOfTime):
        pass
    terms = {name: as_model_term(quote(value), view.scope.layout) for name, value in found.items()}
    barred = {"carrier": {*prior.drawn, *spec.hyperparameters}}
    return {name: term for name, term in terms.items() if not t.names(term) & barred.get(name, set(prior.drawn))}


def evidence(derivation: Derivation) -> list[Block]:
    """For a model whose likelihood and prior are normalized."""
    spec, show = derivation.spec, Notation(derivation.spec)
    if not spec.update or spec.laws["likelihood"].normalize or not has_densities(spec):
        return []
    forms = closed_forms(spec, derivation.kernels.get("prior"))
    new = {name: primed_name(name) for name in spec.update}
    data = listed(_observation(spec, t.ONE), DOTS, _observation(spec, show.count))
    sample = call(show.density, data)
    if "carrier" in forms:
        before, after = constant_of(show, "prior"), constant_of(show, "prior", new)
        each = (
            []
            if forms["carrier"] == t.ONE
            else [big("prod", show.observation, t.ONE, show.count, _observed(show, forms["carrier"]))]
        )
        blocks: list[Block] = [
            say("The evidence is a ratio of two values of {}, the prior's normalizing constant:", before),
            Formula(equation(sample, times(("frac", after, before), *each))),
        ]
        if "constant" in forms and "prior" not in derivation.constants:
            blocks.append(Formula(equation(before, show.tidy(forms["constant"]))))
    else:
        drawn = {name: ("sup", ("name", name), show.observation) for name in observed_by(spec, spec.update)}
        each = [big("prod", show.observation, t.ONE, show.count, law_of(show, "likelihood", drawn))]
        blocks = [
            say("Bayes' rule gives the evidence. The right side is the "
                "same at every value of the parameter that the posterior allows:"),
            Formula(equation(sample, times(("frac", law_of(show, "prior"), law_of(show, "prior", new)), *each))),
        ]  # fmt: skip
    return [*_predictive(show, forms.get("predictive"), data), *blocks]


def _predictive(show: Notation, density: Term | None, data: Display) -> list[Block]:
    spec, update = show.spec, show.spec.update or {}
    if law := named_predictive(spec, density):
        return [say("The next observation is {}.", in_words(show, law, update))]
    if density is None:
        return []
    given = ("given", listed(*(("name", name) for name in spec.laws["likelihood"].drawn)), data)
    predictive = equation(call(show.density, given), show(primed(as_powers(spec, density), update)))
    return [say("The next observation has the density"), *routine("The density in full", predictive)]


def _observation(spec: Spec, number: Display) -> Display:
    parts = [("sup", ("name", name), number) for name in spec.laws["likelihood"].drawn]
    return parts[0] if len(parts) == 1 else listed(*parts, brackets="()")


def _observed(show: Notation, term: Term) -> Display:
    """A formula in the data of the running observation."""
    *_, body = children(show.tidy(("datamax", term)))
    return body
