"""What was derived from a model's densities, as titled groups of formulas."""

from collections.abc import Container, Iterator, Mapping

from workbench.algebra.simplifying import simplified
from workbench.kernel.claims.masses import MassRule
from workbench.kernel.claims.updates import observed_by
from workbench.kernel.theorems import Argument
from workbench.report.document import Block, Formula, say
from workbench.report.formulas.nodes import Display, call, children, equation, listed, phrase, rel, word
from workbench.report.formulas.notation import Notation
from workbench.report.formulas.text import text
from workbench.report.published.update_forms import PublishedUpdate, published_update
from workbench.syntax import terms as t
from workbench.syntax.arrays import axes_of, has_arrays, whole, whole_rule
from workbench.syntax.kinds import form_of, formula_of
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term
from workbench.theory.derivation import Derivation


def law_of(show: Notation, role: str, changed: Mapping[str, Display] | None = None) -> Display:
    """p(x | theta), with other terms for the `changed` variables."""
    spec, law = show.spec, show.spec.laws[role]
    argument = t.names(formula_of(law)[1] or t.ONE)
    drawn, given = (
        listed(*((changed or {}).get(name, ("name", name)) for name in names))
        for names in (law.drawn, [name for name in spec.parameters(role) if name not in argument])
    )
    return call(show.density, ("given", drawn, given) if children(given) else drawn)


def density_of(show: Notation, role: str) -> Display:
    law = show.spec.laws[role]
    formula, argument = formula_of(law)
    if argument is None:
        return show.tidy(rel(law_of(show, role), "prop" if law.normalize else "=", formula))
    if form_of(law).transform:
        pairing = t.fold("sum", t.mul(argument, show.spec[law.drawn[0]].term))
        return show.tidy(equation(phrase(word("E"), t.exp(t.neg(pairing))), formula))
    return show.tidy(phrase(word(form_of(law).title), formula, word("in"), argument))


def constant_of(show: Notation, role: str, changed: Mapping[str, Display] | None = None) -> Display:
    """Z for a likelihood and K for a prior, as in (6.7)."""
    letter = show.letter(("constant", role), *("KZ" if role == "prior" else "ZK"))
    arguments = [(changed or {}).get(name, ("name", name)) for name in show.spec.parameters(role)]
    return call(letter, *arguments) if arguments else letter


def likelihood_constant(theorem: Argument) -> Term | None:
    """The constant that a proof about the update gives to a likelihood that has none."""
    if not theorem.spec.laws["likelihood"].normalize:
        return None
    return next((rule.constant for rule in theorem.rule.parts(MassRule)), None)


def derived(derivation: Derivation) -> Iterator[tuple[str, list[Block]]]:
    spec = derivation.spec
    show = Notation(spec)
    for role in spec.laws:
        canonical = derivation.canonical and role == "prior"
        yield "Canonical prior" if canonical else role.capitalize(), list(map(Formula, _law(derivation, show, role)))
        if canonical:
            yield "It is proper where", [Formula(show.domain(name)) for name in spec.hyperparameters]
    if derivation.statistics:
        sample = for_sample(spec)
        yield (
            "Sufficient statistic",
            [Formula(listed(sample.count, *map(sample.tidy, _statistics(derivation)), brackets="()"))],
        )
    if spec.update is not None:
        yield f"Update after {text(for_sample(spec).count)} observations", update_blocks(spec)
    if derivation.partition_law:
        from workbench.report.joint.sampler_steps import of_a_partition_law

        yield "Predictive rule", of_a_partition_law(derivation.partition_law, show)


def update_rules(spec: Spec) -> list[Display]:
    """An equation for the new value of each hyperparameter, as the model has it."""
    show, update = for_sample(spec), spec.update or {}
    rules = _by_new_values(spec) if has_arrays(spec) else update
    return [show.rule(name, rules[name]) for name in spec.in_order(update)]


def _by_new_values(spec: Spec) -> dict[str, Term]:
    """The update, in which each rule names the other new vectors and matrices that it contains."""
    update = spec.update or {}
    new = {whole_rule(spec[name], rule): primed(whole(spec[name]), [name]) for name, rule in update.items()}
    arrays = {rule: value for rule, value in new.items() if axes_of(spec, rule)}

    def shortened(name: str, rule: Term) -> Term:
        return t.replace(rule, {other: value for other, value in arrays.items() if name not in t.names(value)})

    return {name: shortened(name, rule) for name, rule in update.items()}


def update_blocks(spec: Spec, published: bool = True, show: Notation | None = None) -> list[Block]:
    """With `published`, by way of the sample's mean and scatter, where the kernel shows that to be the same."""
    show, update = show or for_sample(spec), _by_new_values(spec) if has_arrays(spec) else spec.update or {}
    if not update:
        return [say("no change of any hyperparameter.")]
    forms = published_update(show) if published and not has_arrays(spec) else PublishedUpdate()
    rules = [forms.rules.get(name) or show.rule(name, update[name]) for name in spec.in_order(update)]
    blocks: list[Block] = list(map(Formula, rules))
    return blocks + ([say("where"), *map(Formula, forms.definitions)] if forms.definitions else [])


def _law(derivation: Derivation, show: Notation, role: str) -> list[Display]:
    if role not in derivation.constants:
        return [density_of(show, role)]
    constant = constant_of(show, role)
    density = ("mul", ("pow", constant, t.MINUS_ONE), derivation.kernels[role])
    return [show.tidy(equation(law_of(show, role), density)), show.tidy(equation(constant, derivation.constants[role]))]


def _statistics(derivation: Derivation) -> list[Term]:
    """As they stand in the update that is shown."""
    if has_arrays(derivation.spec):
        sums = derivation.statistics
        return [part for k, part in enumerate(sums) if _transposed_sum(part) not in sums[:k]]
    rules = [simplified(derivation.spec, rule) for rule in (derivation.spec.update or {}).values()]
    return list(dict.fromkeys(part for rule in rules for part in t.walk(rule) if t.tag(part) in t.OVER_DATA))


def _transposed_sum(total: Term) -> Term:
    factors = reversed(t.factors(t.argument(total)))
    return t.datasum(t.mul(*(t.argument(f) if t.tag(f) == "transpose" else t.transpose(f) for f in factors)))


def for_sample(spec: Spec) -> Notation:
    """A known variable that may differ by observation carries the observation's number too."""
    show = Notation(spec)
    return show.but(observed=set(observed_by(spec, spec.update))) if spec.update else show


def primed(term: Term, names: Container[str]) -> Term:
    """At the updated hyperparameters."""
    if t.tag(term) in ("var", "at", "matrix", "array") and t.name_of(term) in names:
        return t.copy("new", term)
    return t.rebuild(term, lambda part: primed(part, names))
