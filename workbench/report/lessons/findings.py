"""What a user takes away: the constants, the posterior, the predictive law and the evidence."""

from workbench.prover.attempts import FAILURES
from workbench.prover.points import Point
from workbench.report.document import Block, Formula, Inline, joined, say
from workbench.report.figures import picture
from workbench.report.figures.example_sizes import CORRELATION, OBSERVATIONS
from workbench.report.formulas.nodes import equation, listed, name
from workbench.report.formulas.notation import Notation
from workbench.report.lessons.claim_statements import seen_atoms
from workbench.report.lessons.evidence import evidence
from workbench.report.lessons.setting import in_words
from workbench.report.phrases import as_sentence
from workbench.report.published.atom_laws import seen_atom
from workbench.report.published.law_names import named_law
from workbench.report.published.new_atoms import by_digammas
from workbench.report.results import constant_of, primed, update_blocks
from workbench.syntax import terms as t
from workbench.syntax.arrays import has_arrays
from workbench.syntax.kinds import has_densities, permutes, system_of
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term
from workbench.theory.derivation import Derivation
from workbench.theory.index_words import index_in_words
from workbench.theory.obligations import Obligation, Report


def findings(report: Report, derivation: Derivation) -> list[Block]:
    spec, show, blocks = derivation.spec, Notation(derivation.spec), list[Block]()
    for role, constant in derivation.constants.items():
        blocks.append(say("To make the {} a probability law, divide it by", role))
        blocks.append(Formula(show.tidy(equation(constant_of(show, role), constant))))
    blocks += _posterior(show) if spec.update else []
    proper = "prior" in spec.laws and all(report[f"{role}.normalized"].verdict == "proved" for role in spec.laws)
    blocks += evidence(derivation) if proper else []
    formulas = (o for o in report if o.verdict == "proved" and o.id.startswith(("family.", "prior.", "update.")))
    for obligation in formulas:
        blocks += _found(show, obligation)
    told = {obligation.reason for obligation in report}
    notes = [note for note in derivation.notes if note not in told and not note.startswith("the claimed update is")]
    blocks += [as_sentence(note, spec) for note in notes]
    if proper and spec.update and has_densities(spec) and not spec.laws["prior"].normalize:  # else drawing is slow
        blocks += _simulation(report, derivation)
    return blocks


def _found(show: Notation, obligation: Obligation) -> list[Block]:
    """The formula that a claim states. The law of a seen atom has been given already, if it has a simpler form."""
    spec, statement = show.spec, obligation.theorem.statement if obligation.theorem else None
    if not obligation.reason or any(law.given for law in spec.laws.values()):  # the model's section has those
        return []
    if statement and statement.jump_powers is not None and spec.update and seen_atom(spec):
        return []
    blocks: list[Block] = [as_sentence(obligation.reason, spec)]
    if statement and statement.prediction and statement.prediction.by_count and (mean := by_digammas(spec)):
        words = "With all counts together, the number of new atoms in block {} is Poisson too. By Gauss's integral for "
        words += "the digamma function, its mean is"
        blocks += [say(words, show.indices[0]), Formula(show(primed(mean, spec.update or {})))]
    return blocks


def _posterior(show: Notation) -> list[Block]:
    spec = show.spec
    rules = update_blocks(spec)
    if not has_densities(spec):
        words = "After {} observations, the atoms that none has counted are like those of the prior with"
        return [say(words, show.count), *rules, *seen_atoms(spec)]
    law = named_law(spec, "prior")
    posterior: list[Inline] = ["the prior with the hyperparameters"]
    if law:
        posterior = [*in_words(show, law, spec.update or {}), ", where"]
    return [say("After {} observations, the posterior is {}", show.count, posterior), *rules]


def _simulation(report: Report, derivation: Derivation) -> list[Block]:
    spec, show = derivation.spec, Notation(derivation.spec)
    if has_arrays(spec):
        return []
    try:
        values = simple_values(spec)
    except FAILURES:
        return []

    def described(variable: str) -> list[Inline]:
        own = values[variable]
        if spec[variable].shape == "matrix":
            return [name(variable), f" with 1 on its diagonal and the correlation {CORRELATION} between neighbours"]
        if len(set(own)) == 1:
            return [show(equation(spec[variable].term, own[0]))]
        return [show(equation(name(variable), listed(*own, brackets="()")))]

    size = [index_in_words(spec, system_of(spec).example), ", "] if system_of(spec).indexed and not spec.listing else []
    words = "The prior, with {}{}, and the posterior after {} observations that were simulated from a draw of it. "
    if system_of(spec).is_tree:
        words += "Each node shows the median of its parameter."
    elif any(map(permutes, spec.variables)):
        words += "Each cell is the chance, in the next observation, of that item at that position."
    else:
        words += "Each interval holds 90%, and the prior's is cut off where it is far wider."
    caption = say(words, list(size), joined(list(map(described, values)), ", "), str(OBSERVATIONS))
    return [picture(caption, "simulation", report, derivation, values)]


def simple_values(spec: Spec) -> dict[str, list[Term]]:
    """The simplest entries in the domain of each variable that is given."""
    given, point = spec.hyperparameters + spec.known, Point(spec, system_of(spec).example, 0)
    point.draw(point.reader, spec.closure(given))
    return {each: [t.num(v) for term, v in point.values.items() if t.name_of(term) == each] for each in given}
