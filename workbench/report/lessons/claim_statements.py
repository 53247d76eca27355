"""What each claim says and what its proof ends with, in the model's own terms. Both come from the statement alone."""

from dataclasses import replace

from workbench.report.document import Block, Formula, Inline, say, series
from workbench.report.formulas.nodes import DOTS, listed, name
from workbench.report.formulas.notation import Notation
from workbench.report.lessons.setting import in_words
from workbench.report.meanings import SUBSPACES, in_a_sentence, last_step
from workbench.report.phrases import as_sentence, worded
from workbench.report.published.atom_laws import seen_atom
from workbench.report.published.law_names import named_law
from workbench.report.results import law_of, update_blocks
from workbench.report.standing import title
from workbench.rules.systems.seating import draws_blocks
from workbench.syntax import terms as t
from workbench.syntax.kinds import form_of, formula_of, has_densities, system_of
from workbench.syntax.spec import ADD, Spec
from workbench.syntax.statements import Pullback, Update
from workbench.theory.obligations import Obligation, Report
from workbench.theory.prose import StatedValues
from workbench.theory.wording import holds

_CRITERIA = {
    "square-summable": "the second moments of {} have a finite sum",
    "finitely many": "the chances of the events {} have a finite sum",
    "continuous": "the mean and the covariance of {} are locally Hölder continuous in time",
    "countably additive": "the mean of {} is a countably additive measure",
}
_IN_GENERAL = ("statistic.projective", "posterior.commutes", "censored.conjugate", "projectors.compose")


def stated(report: Report, obligation: Obligation) -> list[Block]:
    spec, (role, _, kind) = report.spec, obligation.id.partition(".")
    show, theorem = Notation(spec), obligation.theorem
    if role in spec.laws and kind in ("normalized", "projective"):
        return _normalization(show, role) if kind == "normalized" else _projectivity(show, role)
    if obligation.id == "update.conjugate" and "prior" in spec.laws:
        return _conjugacy(spec, spec.update or (theorem.statement.update if theorem else None))
    if obligation.id == "update.projective":
        words = (
            "Update the hyperparameters and then project them; or project the data and the hyperparameters, and then "
            "update. Both orders give the same values."
        )
        return [say(words)]
    if theorem and theorem.statement.pullback:
        return _criterion(theorem.spec, theorem.statement.pullback)
    if obligation.id == "projectors.compose" and spec.listing:
        return [say("For each point of each listed index, projecting by way of another index gives the same point.")]
    if obligation.verdict == "proved" and obligation.reason:
        return [as_sentence(obligation.reason, spec)]
    return [as_sentence(holds(obligation.id), spec)] if obligation.id in _IN_GENERAL else []


def _everywhere(spec: Spec) -> str:
    return "At every index and for" if spec.listing else "At every size and for" if system_of(spec).indexed else "For"


def _normalization(show: Notation, role: str) -> list[Block]:
    law, opening = show.spec.laws[role], f"{_everywhere(show.spec)} all parameters in their domains"
    if not form_of(law).has_density:
        return [say("{}, the {} gives a probability law.", opening, form_of(law).title)]
    total = "sum" if all(show.spec[each].domain.discrete for each in law.drawn) else "integral"
    total += ", with the probabilities of the atoms" * any(show.spec[each].domain.atoms for each in law.drawn)
    mass = "finite and positive" if law.normalize else "1"
    return [say("{}, {} is non-negative, and its mass (its {}) is {}.", opening, law_of(show, role), total, mass)]


def _drawn(spec: Spec, role: str) -> list[Inline]:
    return ["the partition"] if draws_blocks(spec, role) else series([name(each) for each in spec.laws[role].drawn])


def _parameters(spec: Spec, role: str) -> list[str]:
    """Without the argument of a transform."""
    argument = t.names(formula_of(spec.laws[role])[1] or t.ONE)
    return [each for each in spec.parameters(role) if each not in argument]


def _is_projected(spec: Spec, variable: str) -> bool:
    """An array whose sides all have sizes of their own stays as it is."""
    own = spec[variable]
    if own.domain.axes and t.SIZE not in own.domain.axes:
        return False
    return own.shape != "scalar" or bool(own.code)


def _projectivity(show: Notation, role: str) -> list[Block]:
    spec = show.spec
    parameters = [name(each) for each in _parameters(spec, role) if _is_projected(spec, each)]
    likewise = [", with ", *series(parameters), " projected in the same way"] if parameters else []
    if not any(_is_projected(spec, each) for each in spec.laws[role].drawn):
        words = "Projecting does not touch {}. The claim is that its law is the same at the smaller size{}."
        return [say(words, _drawn(spec, role), likewise)]
    words = "Draw {} from the {}, and look at it with {}. It then has the law that the {} gives at the smaller size{}."
    blocks: list[Block] = [say(words, _drawn(spec, role), role, last_step(spec), role, likewise)]
    if any(spec[each].shape == "matrix" for each in spec.laws[role].drawn):
        blocks.append(say("A matrix loses the rows and the columns that stand for a deleted coordinate."))
    return blocks


def _conjugacy(spec: Spec, update: Update | None) -> list[Block]:
    show = Notation(spec)
    seen = say("{} any {} observations", _everywhere(spec), show.count).parts
    if not update:
        return [say("{}, the posterior is a member of the prior's family.", list(seen))]
    rules = update_blocks(replace(spec, update=dict(update)), published=spec.update is None)
    if has_densities(spec):
        return [say("{}, the posterior is the prior with the new hyperparameters", list(seen)), *rules]
    words = "{}, the atoms that none of them has counted are like those of the prior with the new hyperparameters"
    return [say(words, list(seen)), *rules, *seen_atoms(spec)]


def seen_atoms(spec: Spec) -> list[Block]:
    """The other part of the posterior under a prior with a Levy density."""
    show, atom = Notation(spec), seen_atom(spec)
    opening = "The posterior also has each atom that has been counted, with an independent weight."
    if atom is None:
        return [say("{} Its density is the Lévy density times the likelihood of its counts, normalized.", opening)]
    total = show(t.sym("k"))
    if atom.law:
        return [say("{} If its counts add up to {}, that weight is {}.", opening, total, in_words(show, atom.law))]
    words = "{} If its counts add up to {}, that weight has a density proportional to"
    return [say(words, opening, total), Formula(show.tidy(atom.kernel))]


def _criterion(spec: Spec, pullback: Pullback) -> list[Block]:
    show = Notation(spec)
    values: list[Inline] = ["For all parameters"]
    if pullback.values:
        values = ["With ", *worded(StatedValues(spec, pullback), spec)]
    subject = show.tidy(pullback.of) if pullback.space == "finitely many" else name(t.name_of(pullback.of))
    criterion: list[Inline] = list(say(_CRITERIA[pullback.space], subject).parts)
    words = "{}, {}. This is the criterion for the limit to live on {}."
    return [say(words, values, criterion, SUBSPACES[pullback.space])]


def result(report: Report, obligation: Obligation) -> list[Block]:
    """The last sentence of a proof."""
    spec, (role, _, kind) = report.spec, obligation.id.partition(".")
    show, claim = Notation(spec), in_a_sentence(title(report, obligation.id))
    if kind == "projective" and role in spec.laws and any(_is_projected(spec, v) for v in spec.laws[role].drawn):
        law = named_law(spec, role)
        be, have = ("is", "has") if len(spec.laws[role].drawn) == 1 else ("are", "have")
        again = f"{be} again {law.name}" if law else f"{have} the {role}'s own law"
        words = "So with {}, {} {}{}. Every projection is a chain of such steps, so {}."
        return [say(words, last_step(spec), _drawn(spec, role), again, _merged_parameters(show, role), claim)]
    if obligation.id == "update.conjugate" and has_densities(spec) and obligation.theorem:
        law, update = named_law(spec, "prior"), spec.update or obligation.theorem.statement.update
        if law and update:
            return [say("So the posterior is {}.", in_words(show, law, update))]
    return [say("So {}.", claim)]


def _merged_parameters(show: Notation, role: str) -> list[Inline]:
    spec = show.spec
    vectors = [spec[each] for each in _parameters(spec, role) if spec[each].shape == "vector"]
    if not system_of(spec).merges or not vectors or any(variable.merge != ADD for variable in vectors):
        return []
    first, kept, *merged = t.ONE, *(t.add(t.SIZE, t.num(-k)) for k in (2, 1, 0))
    entries = (
        (t.at(v.name, first), DOTS, t.at(v.name, kept), t.add(*(t.at(v.name, k) for k in merged))) for v in vectors
    )
    rows = [show(listed(*each, brackets="()")) for each in entries]
    return [", with ", *series(rows), " in place of ", *series([name(variable.name) for variable in vectors])]
