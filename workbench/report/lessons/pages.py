"""The whole lesson about a model: the model, the verdicts, each derivation, what follows, and what was cited."""

from collections.abc import Iterator

from workbench.report.document import (
    Block,
    Document,
    Formula,
    Inline,
    Items,
    Paragraph,
    Picture,
    Reference,
    Section,
    Table,
    Verdict,
    say,
    sentence,
    series,
)
from workbench.report.figures import picture
from workbench.report.formulas.nodes import listed, rel
from workbench.report.formulas.notation import Notation
from workbench.report.grounds import label, second_check
from workbench.report.lessons.claims import claim
from workbench.report.lessons.diagram_layout import carried
from workbench.report.lessons.evidence import evidence
from workbench.report.lessons.proofs import owners
from workbench.report.meanings import statement
from workbench.report.results import density_of, derived, update_rules
from workbench.syntax.extensions import coded_domain
from workbench.syntax.kinds import meaning_of, system_of
from workbench.syntax.spec import ADD, LEFT, RIGHT, Spec
from workbench.theory.derivation import Derivation
from workbench.theory.obligations import Obligation, Report
from workbench.theory.squares import squares


def lesson(report: Report, derivation: Derivation) -> Document:
    title, _, more = report.title.partition("\n\n")
    about = [say("{}", paragraph) for paragraph in more.split("\n\n") if paragraph]
    levels = say("A few indices of the system. Each projection is a chain of steps like these.")
    graph = say("What rests on what. The line above each conclusion has a dot in the row of each of its hypotheses.")
    sections: dict[str, list[Block]] = {
        "The model": [
            *about,
            *model_blocks(report.spec, derivation.canonical),
            picture(levels, "indices", report.spec),
        ],
        "Verdicts": [verdicts(report), *(say("{}", note) for note in report.notes), picture(graph, "graph", report)],
        "Derivations": derivations(report, [o for o in report if not _is_cited(o)], pictures=True),
        "What follows from the densities": _results(report, derivation),
        "Cited, not computed": _cited(report),
    }
    return Document(report.name, title, [Section(name, blocks) for name, blocks in sections.items() if blocks])


def _is_cited(obligation: Obligation) -> bool:
    return obligation.theorem is None and (bool(obligation.cites) or obligation.verdict == "inapplicable")


def model_blocks(spec: Spec, canonical: bool = False) -> list[Block]:
    show, blocks = Notation(spec), list[Block]()
    system = system_of(spec)
    if system.indexed and system.coordinates:
        words = "The index system is {}, and {} is the number of {} at an index."
        blocks.append(say(words, spec.system, show.size, system.coordinates))
    for role in spec.laws:
        words = (
            "The prior is derived, in the canonical form (6.7):" if canonical and role == "prior" else f"The {role} is"
        )
        blocks += [say(words), Formula(density_of(show, role))]
    rows = [[say("{}", _part(spec, v.name)), say("{}", _range(show, v.name))] for v in spec.variables]
    blocks.append(Table(("Role", "Variable and domain"), rows))
    return blocks + ([say("The claimed update is"), *map(Formula, update_rules(spec))] if spec.update else [])


def _part(spec: Spec, name: str) -> str:
    drawn = {"family": "drawn", "likelihood": "observed", "prior": "parameter"}
    found = next((drawn[role] for role, law in spec.laws.items() if name in law.drawn), None)
    return found or ("parameter" if "prior" not in spec.laws else "known" if name in spec.known else "hyperparameter")


def _range(show: Notation, name: str) -> list[Inline]:
    variable = show.spec[name]
    if coded_domain(variable.code, name):  # the code fixes it, and words say it better
        return [("name", name), f", {meaning_of(variable)}"]
    parts: list[Inline] = [show.domain(name)]
    if variable.merge != ADD:
        parts += ["; merges by ", show(rel(listed(LEFT, RIGHT, brackets="()"), "->", variable.merge))]
    parts += ["; before the first coordinate it is ", show(variable.initial)] if variable.initial else []
    return parts + [f"; {meaning_of(variable)}"] * bool(meaning_of(variable))


def verdicts(report: Report) -> Table:
    def row(obligation: Obligation) -> list[Paragraph]:
        words = statement(obligation.id)
        said = say("{} {}", Reference(obligation.id), "" if words == obligation.id else words)
        checked = second_check(report.spec, obligation.opinion) if obligation.theorem and obligation.opinion else ""
        basis = label(obligation).removeprefix(obligation.verdict)
        return [said, say("{}{}", Verdict(obligation.verdict), basis), say("{}", checked)]

    return Table(("Claim", "Verdict", "Second check"), list(map(row, report)))


def derivations(report: Report, obligations: list[Obligation], pictures: bool = False) -> list[Block]:
    told = owners((o.id, o.theorem) for o in obligations if o.theorem)
    blocks: list[Block] = []
    for obligation in obligations:
        blocks += [claim(report, obligation, told), *(_squares(report, [obligation.id]) if pictures else ())]
    return blocks


def _squares(report: Report, claims: list[str]) -> Iterator[Picture]:
    applicable = [d for d in squares(report) if d.claim in claims and report[d.claim].verdict != "inapplicable"]
    for square in carried(report, applicable):
        yield picture(square.caption, "square", square, diagram=square)


def _results(report: Report, derivation: Derivation) -> list[Block]:
    blocks: list[Block] = []
    for title, own in derived(derivation):
        if title.lower() not in derivation.spec.laws or title.lower() in derivation.constants:
            blocks += [say("{}:", title), *own]
    laws = report.spec.laws
    proper = "prior" in laws and all(report[f"{role}.normalized"].verdict == "proved" for role in laws)
    blocks += evidence(derivation) if proper else []
    blocks += [say("{}", sentence(note)) for note in derivation.notes]
    if proper and derivation.spec.update and not derivation.spec.laws["prior"].normalize:  # else drawing is slow
        caption = "Prior against posterior, for data simulated from a draw of the prior. Any band holds 90%."
        blocks.append(picture(say(caption), "simulation", report, derivation))
    return blocks


def _cited(report: Report) -> list[Block]:
    cited = [obligation for obligation in report if _is_cited(obligation)]
    words = (
        "These conclusions apply a published result to the claims above; the workbench checks the hypotheses, not "
        "the result. Numbers refer to Peter Orbanz, “Conjugate Projective Limits”."
    )
    diagrams = _squares(report, [o.id for o in cited if o.verdict == "proved"])
    return [say(words), Items([[_citation(obligation)] for obligation in cited]), *diagrams] if cited else []


def _citation(obligation: Obligation) -> Paragraph:
    head: list[Inline] = [Reference(obligation.id, here=True), " ", Verdict(obligation.verdict)]
    if obligation.verdict != "proved":
        obstacle = f"we cannot apply {obligation.cites}, since " if obligation.cites else ""
        return say("{}: {}{}.", head, obstacle, obligation.reason)
    sources = series(list(map(Reference, obligation.rests_on)))
    return say("{}: {}. By {}{}.", head, obligation.reason, obligation.cites, [", from ", *sources] if sources else [])
