"""The whole lesson about a model: the answer, the model, what fails, the results, the proofs, and what was cited."""

from collections.abc import Iterator

from workbench.report.document import (
    Aside,
    Block,
    Document,
    Fold,
    Inline,
    Items,
    Paragraph,
    Picture,
    Reference,
    Section,
    Table,
    joined,
    say,
)
from workbench.report.figures import picture
from workbench.report.formulas.nodes import Display
from workbench.report.grounds import label, second_check
from workbench.report.lessons.claim_sections import claim
from workbench.report.lessons.diagram_layout import carried
from workbench.report.lessons.findings import findings
from workbench.report.lessons.proofs import in_order, owners
from workbench.report.lessons.setting import about, model_blocks
from workbench.report.meanings import LEGEND, in_a_sentence
from workbench.report.phrases import as_sentence, worded
from workbench.report.refutations import repair
from workbench.report.standing import answer, heading, is_conclusion, is_limitation, mistakes, shown, title, verdict
from workbench.report.symbol_notes import explained, glossary, with_vocabulary, words_explained
from workbench.syntax.kinds import system_of
from workbench.theory.derivation import Derivation
from workbench.theory.joint.derived_steps import JointDerivation
from workbench.theory.obligations import Obligation, Report
from workbench.theory.squares import squares

_LEVELS = "A few sizes, the largest on top. A line joins each part to its projection, and a dashed part is deleted."
_TREE = "The tree with five nodes split. One step of projection undoes the dashed split."


def lesson(report: Report, derivation: Derivation | JointDerivation) -> Document:
    if not isinstance(derivation, Derivation):
        from workbench.report.joint import appendix  # slow to import, and most models are not joint

        return assembled(report, appendix.sections(derivation, report))
    spec, claims, failed = report.spec, shown(report), mistakes(report)
    computed = [o for o in claims if not is_conclusion(o) and o not in failed]
    limited = list(filter(is_limitation, computed))
    levels = say(_TREE if system_of(spec).is_tree else _LEVELS)
    sections: dict[str, list[Block]] = {
        "The model": [*model_blocks(spec, derivation.canonical), picture(levels, "indices", spec)],
        "What fails": derivations(report, failed, pictures=True),
        "Results": findings(report, derivation),
        "Proofs": derivations(report, [o for o in computed if o not in limited], pictures=True),
        "Limitations": derivations(report, limited, pictures=True),
        "Cited, not computed": _cited(report, claims),
    }
    return assembled(report, [Section(name, blocks) for name, blocks in sections.items() if blocks])


def assembled(report: Report, sections: list[Section]) -> Document:
    """The sections, after the title and the answer, and before the table of all claims."""
    name, _, more = report.title.partition("\n\n")
    sentences = answer(report)
    repairs = [block for o in mistakes(report) if not o.is_joint for each in o.remedies for block in repair(o, each)]
    opening: list[Block] = [*about(more, report.spec), *sentences[:1], *repairs, *sentences[1:]]
    known = set[Display]()
    blocks = explained(opening, glossary(report.spec), known) + words_explained(sentences, known)
    entries = with_vocabulary(glossary(report.spec, variables=False))
    is_explained = report.spec.is_joint  # its appendix has notes of its own
    blocks += sections if is_explained else explained(sections, entries, known)
    return Document(report.name, " ".join(name.split()).removesuffix("."), [*blocks, _overview(report)])


def _overview(report: Report) -> Section:
    blocks: list[Block] = [verdicts(report), say(LEGEND)]
    if system_of(report.spec).indexed and any(obligation.rests_on for obligation in report):
        caption = (
            "The line above each conclusion has a dot in the row of each claim that it rests on. A filled circle is "
            "proved, a hollow one cited, a cross refuted, a square does not apply, and any other mark is not decided."
        )
        blocks.append(Fold(say("What rests on what"), [picture(say(caption), "graph", report)]))
    return Section("All claims", blocks, on_paper=False)


def verdicts(report: Report) -> Table:
    def row(obligation: Obligation) -> list[Paragraph]:
        said = say("{} {}", title(report, obligation.id), Reference(obligation.id))
        checked = second_check(report.spec, obligation.opinion) if obligation.theorem and obligation.opinion else ""
        basis = label(obligation).removeprefix(obligation.verdict)
        return [said, say("{}{}", verdict(obligation), basis), say("{}", checked)]

    return Table(("Claim", "Verdict", "Second check"), list(map(row, shown(report))))


def derivations(report: Report, obligations: list[Obligation], pictures: bool = False) -> list[Block]:
    """A proof refers only to those before it."""
    ordered = in_order(obligations)
    told = owners((o.id, o.theorem) for o in ordered if o.theorem and o.verdict != "refuted")
    blocks: list[Block] = []
    for obligation in ordered:
        blocks += [claim(report, obligation, told), *(_squares(report, obligation) if pictures else ())]
    return blocks


def _squares(report: Report, obligation: Obligation) -> Iterator[Picture]:
    """A square that commutes is drawn only for the update, or on a screen if it has numbers to show."""
    on_paper = obligation.verdict == "refuted" or obligation.id.startswith(("update.", "diagram."))
    for square in carried(report, [diagram for diagram in squares(report) if diagram.claim == obligation.id]):
        if square.values or on_paper:
            yield picture(square.caption, "square", square, diagram=square if on_paper else None)


def _cited(report: Report, claims: list[Obligation]) -> list[Block]:
    conclusions, spec = list(filter(is_conclusion, claims)), report.spec
    decided = [obligation for obligation in conclusions if obligation.verdict in ("proved", "refuted")]
    words = (
        "Each of these applies a published result. Its hypotheses were checked, and the result is taken on trust. "
        "The numbers in brackets refer to Peter Orbanz, “Conjugate Projective Limits”."
    )
    if system_of(spec).indexed and not spec.listing:
        words += " An index is one of the finite versions of the model, between which the projections lead."
    blocks: list[Block] = [say(words), Items([[_citation(report, o)] for o in decided])] if decided else []
    for reason in dict.fromkeys(o.reason for o in conclusions if o not in decided):
        words = "Since {}, no published result is applied to show that {}."
        group = [o for o in conclusions if o not in decided and o.reason == reason]
        missing = [[Reference(o.id, here=True, words=in_a_sentence(heading(report, o)))] for o in group]
        blocks.append(say(words, worded(reason, spec), joined(missing, "; ")))
    return blocks + [as_sentence(note, spec) for note in report.notes]


def _citation(report: Report, obligation: Obligation) -> Paragraph:
    visible = {each.id: each for each in shown(report)}
    hypotheses = joined(
        [
            [Reference(each, words=in_a_sentence(heading(report, visible[each])))]
            for each in obligation.rests_on
            if each in visible
        ],
        "; ",
    )
    since: list[Inline] = [" This uses that ", *hypotheses, "."] if hypotheses else []
    name = Reference(obligation.id, here=True, words=heading(report, obligation))
    said = list(as_sentence(obligation.reason, report.spec).parts)
    return say("{}. {}{} {}", name, said, since, Aside(obligation.cites))
